import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

pytestmark = pytest.mark.slow


@settings(max_examples=15)
@given(st.integers(0, 10_000))
def test_rounding_with_feedback_lands_on_int8_levels_and_beats_the_nearest_level(seed):
    from roomlens_models.quantisation import round_with_feedback

    random = np.random.default_rng(seed)
    kernel = random.normal(size=(16, 200)).astype("float32")
    # As after a ReLU: never negative, and far from independent.
    inputs = np.maximum(random.normal(size=(1000, 10)) @ random.normal(size=(10, 200)) + 2, 0).astype("float32")
    step = np.abs(kernel).max(axis=1, keepdims=True) / 127
    rounded, nearest = round_with_feedback(kernel, inputs), np.round(kernel / step) * step

    assert rounded / step == pytest.approx(np.round(rounded / step), abs=1e-3)
    assert np.abs(rounded / step).max(axis=1) == pytest.approx(127, abs=1e-3)
    assert np.linalg.norm(inputs @ (rounded - kernel).T) < 0.6 * np.linalg.norm(inputs @ (nearest - kernel).T)
