import great_expectations.expectations as gxe
from great_expectations.expectations.expectation import Expectation

SUITES: dict[str, list[Expectation]] = {
    "caption_labels": [gxe.ExpectColumnValuesToMatchRegex(column="room", regex="^[a-z_]+$")],
    "phrases": [gxe.ExpectTableRowCountToBeBetween(min_value=1)],
    "mentions": [gxe.ExpectColumnValueLengthsToBeBetween(column="sentence", min_value=1)],
}
