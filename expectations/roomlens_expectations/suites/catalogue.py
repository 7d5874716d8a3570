import great_expectations.expectations as gxe
from great_expectations.expectations.expectation import Expectation

SUITES: dict[str, list[Expectation]] = {
    "listings": [gxe.ExpectTableRowCountToBeBetween(min_value=1)],
    "photo_refs": [gxe.ExpectColumnValuesToBeBetween(column="position", min_value=1)],
    "golden_labels": [gxe.ExpectColumnValuesToBeInSet(column="task", value_set=["room", "feature"])],
    "photo_files": [gxe.ExpectColumnValuesToBeInSet(column="status", value_set=["ok", "quarantined"])],
    "photos": [gxe.ExpectTableRowCountToBeBetween(min_value=1)],
}
