import great_expectations.expectations as gxe
from great_expectations.expectations.expectation import Expectation

SUITES: dict[str, list[Expectation]] = {
    "search_index": [
        gxe.ExpectTableRowCountToBeBetween(min_value=1, description="some photo is indexed"),
        gxe.ExpectColumnValuesToBeBetween(column="slot", min_value=0, description="slots start at 0"),
    ],
    "tours": [gxe.ExpectColumnValuesToBeBetween(column="position", min_value=1, description="positions start at 1")],
    "listing_audit": [
        gxe.ExpectColumnValuesToBeInSet(
            column="finding", value_set=["room_not_shown", "shared_photo"], description="finding is of a known kind"
        )
    ],
    "suggesters": [
        gxe.ExpectColumnValuesToBeBetween(column="top1", min_value=0, max_value=1, description="top1 is 0 to 1")
    ],
}
