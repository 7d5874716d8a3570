from collections import Counter
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from roomlens_jobs.drift import Stock, check_drift
from roomlens_jobs.settings.operations import OperationSettings

USUAL = Stock(listings=100, photos=1000, quarantined=10, rooms=Counter(kitchen=300, bedroom=390, pool=300))


def drifts(before, after, **limits):
    return [check.observed for check in check_drift(before, after, OperationSettings(**limits)) if check.blocks]


@pytest.mark.parametrize(
    ("change", "found"),
    [
        ({"listings": 70}, []),
        ({"listings": 69}, ["north: 100 listings became 69"]),
        ({"photos": 500}, ["north: 1,000 photos became 500"]),
        ({"quarantined": 110}, []),
        ({"quarantined": 200}, ["north: 1% quarantined became 20%"]),
        ({"rooms": Counter(kitchen=100, bedroom=490, pool=400)}, ["north: kitchen was 30% of the photos and is 10%"]),
    ],
)
def test_sharp_changes_are_named(change, found):
    assert drifts({"north": USUAL}, {"north": replace(USUAL, **change)}) == found


def test_a_small_feed_is_not_hidden_by_a_large_one_and_a_tiny_one_is_let_be():
    before = {"large": Stock(listings=10**6), "small": Stock(listings=50), "tiny": Stock(listings=5)}
    assert drifts(before, {"large": before["large"]}) == ["small: 50 listings became 0"]


@given(st.integers(1, 50), st.dictionaries(st.sampled_from(["kitchen", "pool"]), st.integers(1, 10**6)))
def test_growth_in_proportion_and_new_feeds_never_drift(times, rooms):
    def stock(n):
        return Stock(7 * n, (sum(rooms.values()) + 3) * n, 3 * n, Counter({r: c * n for r, c in rooms.items()}))

    assert drifts({"north": stock(1)}, {"north": stock(times), "new": USUAL}) == []
