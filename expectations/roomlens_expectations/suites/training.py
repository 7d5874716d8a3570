import great_expectations.expectations as gxe
from great_expectations.expectations.expectation import Expectation

SUITES: dict[str, list[Expectation]] = {
    "weak_labels": [
        gxe.ExpectColumnValuesToBeInSet(
            column="teacher",
            value_set=["second_look", "caption", "first_pass"],
            description="teacher is a known signal",
        ),
        gxe.ExpectColumnValuesToBeInSet(
            column="split", value_set=["train", "validation"], description="split is train or validation"
        ),
    ],
    "models": [gxe.ExpectColumnValuesToBeBetween(column="photos", min_value=0, description="photos is a count")],
    "live_model": [gxe.ExpectTableRowCountToEqual(value=1, description="one model is live")],
    "backbone_vectors": [
        gxe.ExpectColumnValueLengthsToBeBetween(
            column="vector", min_value=2 * 1024, max_value=2 * 2048, description="a vector has 1024 to 2048 values"
        )
    ],
}
