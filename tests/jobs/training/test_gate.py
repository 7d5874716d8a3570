import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import average_precision_score

from roomlens_jobs.training.gate import Judged, average_precision, report, worse_rooms


def judged(skill, photos, seed, tunes=True):
    """A model that scores a fifth of the photos, which show the room, `skill` deviations higher."""
    present = np.arange(photos) % 5 == 0
    return Judged(skill * present + np.random.default_rng(seed).normal(size=photos), present, np.full(photos, tunes))


@given(st.lists(st.tuples(st.integers(0, 5), st.booleans(), st.integers(1, 3)), min_size=1).map(np.array))
def test_average_precision_is_scikit_learns_with_ties_and_weights(photos):
    scores, present, draws = photos.T
    present[0] = 1
    expected = average_precision_score(present, scores, sample_weight=draws)
    assert average_precision(scores, present.astype(bool), draws[None]) == pytest.approx([expected])


def test_only_the_room_that_is_worse_is_named():
    live = {"kitchen": judged(3, 500, 0), "pool": judged(2, 500, 1)}
    candidate = {"kitchen": judged(2, 500, 2), "pool": judged(3, 500, 3)}
    [named] = worse_rooms(candidate, live, tolerance=0.02)
    assert named.startswith("kitchen (average precision 0.")
    assert not list(worse_rooms(candidate, live, tolerance=0.5))


@pytest.mark.parametrize("photos", [15, 60, 200])
def test_equally_good_models_are_seldom_refused(photos):
    pairs = [({"pool": judged(2, photos, seed)}, {"pool": judged(2, photos, 1000 + seed)}) for seed in range(100)]
    assert sum(any(worse_rooms(*pair, tolerance=0.02)) for pair in pairs) <= 3


def test_the_gate_leaves_the_reporting_half_alone():
    candidate, live = ({"pool": judged(skill, 500, 0, tunes=False)} for skill in (0, 4))
    assert not list(worse_rooms(candidate, live, tolerance=0.02))


def test_the_report_is_of_the_reporting_half():
    log_odds, present = np.array([9.0, 8, 7, -9, -8, 9, -9]), np.array([1, 0, 1, 1, 0, 1, 0], bool)
    [pool] = report({"pool": Judged(log_odds, present, tunes=np.arange(7) >= 5)}, precision=0.95)
    assert (pool.positives, pool.precision, pool.recall) == (3, pytest.approx(2 / 3), pytest.approx(2 / 3))
    assert pool.average_precision == pytest.approx((1 + 2 / 3 + 3 / 5) / 3)
