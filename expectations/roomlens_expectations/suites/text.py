import great_expectations.expectations as gxe
from great_expectations.expectations.expectation import Expectation

_RULES = ["feed_tag", "subject", "several_rooms", "file_name", "whole_caption", "contents", "place_name"]
_DOUBTS = ["negated", "hypothetical", "shared", "nearby", "another_thing"]

SUITES: dict[str, list[Expectation]] = {
    "caption_labels": [
        gxe.ExpectColumnValuesToMatchRegex(column="room", regex=r"^\w+$"),
        gxe.ExpectColumnValuesToBeInSet(column="rule", value_set=_RULES),
    ],
    "phrases": [
        gxe.ExpectTableRowCountToBeBetween(min_value=1),
        gxe.ExpectColumnValuesToBeBetween(column="rank", min_value=1),
        gxe.ExpectColumnValuesToBeBetween(column="listings", min_value=0),
        gxe.ExpectColumnValuesToBeInSet(column="origin", value_set=["mined", "built_in", "golden", "pinned"]),
    ],
    "mentions": [
        gxe.ExpectColumnValueLengthsToBeBetween(column="sentence", min_value=1, max_value=600),
        gxe.ExpectColumnValuesToBeInSet(column="doubt", value_set=_DOUBTS),
    ],
}
