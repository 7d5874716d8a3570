import great_expectations.expectations as gxe
from great_expectations.expectations.expectation import Expectation

SUITES: dict[str, list[Expectation]] = {
    "weak_labels": [
        gxe.ExpectColumnValuesToBeInSet(
            column="teacher",
            value_set=["second_look", "caption", "first_pass"],
            description="teacher is a known signal",
        )
    ],
    "models": [gxe.ExpectColumnValuesToBeBetween(column="photos", min_value=0, description="photos is a count")],
    "live_model": [gxe.ExpectTableRowCountToEqual(value=1, description="one model is live")],
}
