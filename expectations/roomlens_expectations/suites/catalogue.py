from great_expectations.expectations.core import (
    ExpectColumnValueLengthsToEqual,
    ExpectColumnValuesToBeBetween,
    ExpectColumnValuesToBeInSet,
    ExpectTableRowCountToBeBetween,
)
from great_expectations.expectations.expectation import Expectation

SUITES: dict[str, list[Expectation]] = {
    "listings": [
        ExpectTableRowCountToBeBetween(min_value=1),
        ExpectColumnValuesToBeBetween(column="price", min_value=0),
    ],
    "photo_refs": [ExpectColumnValuesToBeBetween(column="position", min_value=1)],
    "golden_labels": [ExpectColumnValuesToBeInSet(column="task", value_set=["room", "feature"])],
    "photo_files": [
        ExpectColumnValuesToBeInSet(column="status", value_set=["ok", "quarantined"]),
        ExpectColumnValueLengthsToEqual(column="photo_id", value=32),
    ],
    "photos": [
        ExpectTableRowCountToBeBetween(min_value=1),
        ExpectColumnValuesToBeBetween(column="width", min_value=1),
        ExpectColumnValuesToBeInSet(column="flaw", value_set=["blank", "tiny", "blurred"]),
    ],
}
