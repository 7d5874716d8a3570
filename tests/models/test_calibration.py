import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit

from roomlens_models.calibration import fit_logistic, least_log_odds

NOT_JUDGED = np.empty((0, 2))
histograms = st.dictionaries(st.integers(-40, 150), st.integers(1, 10_000), max_size=30).map(
    lambda photos: np.array([(tenths / 10, count) for tenths, count in photos.items()]).reshape(-1, 2)
)


def test_logistic_regression_finds_the_true_weights_and_keeps_the_usual_ones_without_rows():
    scores = np.linspace(-5, 5, 2000)
    features = np.c_[scores, np.ones_like(scores)]
    assert fit_logistic(features, expit(2 * scores - 1), (1, 0), (0.01, 0.01)) == pytest.approx([2, -1], abs=0.01)
    assert fit_logistic(features[:0], [], (1, 0), (4, 0.3)) == pytest.approx([1, 0])


@given(histograms, st.floats(0.6, 0.99))
def test_the_photos_let_in_are_expected_to_meet_the_precision(histogram, precision):
    steps, photos = histogram[histogram[:, 0] >= least_log_odds(histogram, NOT_JUDGED, precision)].T
    assert expit(steps) @ photos >= precision * photos.sum() - 1e-6
    assert all(steps >= 0)


@given(histograms)
def test_a_higher_precision_never_lowers_the_threshold(histogram):
    assert least_log_odds(histogram, NOT_JUDGED, 0.97) >= least_log_odds(histogram, NOT_JUDGED, 0.9)


def test_a_phrase_with_only_doubtful_photos_gets_none():
    assert least_log_odds(np.array([[1.0, 500]]), NOT_JUDGED, 0.92) > 1.0


def test_golden_labels_move_the_threshold_to_where_the_photos_are_really_right():
    scores = np.linspace(-4, 9, 131).round(1)
    histogram = np.c_[scores, np.full(131, 10)]
    assert least_log_odds(histogram, NOT_JUDGED, 0.95) == pytest.approx(1.1)
    assert 4 < least_log_odds(histogram, np.c_[scores, scores > 4], 0.95) < 5.5
    assert -2 < least_log_odds(histogram, np.c_[scores, scores > -2], 0.95) < -0.5


def test_a_phrase_whose_best_photos_score_unusually_high_gets_a_higher_threshold():
    usual, inflated = (np.c_[np.arange(0, top, 0.1), np.ones(top * 10)] for top in (6, 12))
    assert least_log_odds(usual, NOT_JUDGED, 0.95, usual_top=6) == least_log_odds(usual, NOT_JUDGED, 0.95)
    assert least_log_odds(inflated, NOT_JUDGED, 0.95, usual_top=6) == pytest.approx(6.6, abs=0.2)
