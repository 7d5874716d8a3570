import great_expectations.expectations as gxe
from great_expectations.expectations.expectation import Expectation


def _is_a_chance(column: str) -> Expectation:
    return gxe.ExpectColumnValuesToBeBetween(column=column, min_value=0, max_value=1, description=f"{column} is 0 to 1")


_NOT_EMPTY = gxe.ExpectTableRowCountToBeBetween(min_value=1, description="there are rows")

SUITES: dict[str, list[Expectation]] = {
    "photo_rooms": [_NOT_EMPTY, _is_a_chance("score")],
    "rooms": [_NOT_EMPTY, _is_a_chance("threshold")],
    "photo_styles": [
        _is_a_chance("score"),
        gxe.ExpectColumnValuesToBeBetween(column="rank", min_value=1, max_value=3, description="rank is 1 to 3"),
    ],
    "taught_labels": [_is_a_chance("score")],
    "collections": [
        _is_a_chance("score"),
        gxe.ExpectColumnValuesToBeBetween(column="rank", min_value=1, description="ranks start at 1"),
        gxe.ExpectColumnValuesToBeInSet(
            column="evidence", value_set=["text", "image", "both"], description="evidence is text, image or both"
        ),
    ],
    "candidates": [_is_a_chance("score")],
    "phrase_thresholds": [_is_a_chance("threshold")],
}
