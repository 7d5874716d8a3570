import great_expectations.expectations as gxe
from great_expectations.expectations.expectation import Expectation

SUITES: dict[str, list[Expectation]] = {
    "listings": [
        gxe.ExpectTableRowCountToBeBetween(min_value=1),
        gxe.ExpectColumnValuesToBeBetween(column="price", min_value=0),
    ],
    "photo_refs": [gxe.ExpectColumnValuesToBeBetween(column="position", min_value=1)],
    "golden_labels": [gxe.ExpectColumnValuesToBeInSet(column="task", value_set=["room", "feature"])],
    "photo_files": [
        gxe.ExpectColumnValuesToBeInSet(column="status", value_set=["ok", "quarantined"]),
        gxe.ExpectColumnValueLengthsToEqual(column="photo_id", value=32),
    ],
    "photos": [
        gxe.ExpectTableRowCountToBeBetween(min_value=1),
        gxe.ExpectColumnValuesToBeBetween(column="width", min_value=1),
        gxe.ExpectColumnValuesToBeInSet(column="flaw", value_set=["blank", "tiny", "blurred"]),
    ],
}
