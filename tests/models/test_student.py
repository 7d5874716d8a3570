import numpy as np
import pytest

from roomlens_models.student import Student
from roomlens_models.vectors import unit

random = np.random.default_rng(0)
PHOTOS = unit(random.normal(size=(900, 12)))
CLUELESS = np.full((900, 1), -3, np.float32)


def test_with_no_second_looks_the_zero_shot_answer_stands():
    zero_shot = random.normal(size=(900, 3)).astype("float32")
    assert Student.fit(PHOTOS[:0], zero_shot[:0], zero_shot[:0])(PHOTOS, zero_shot) == pytest.approx(zero_shot)


def test_it_learns_what_the_teacher_sees_and_the_prompts_miss():
    teacher = 20 * (PHOTOS[:, :1] - 0.2)
    guessed = Student.fit(PHOTOS[:600], CLUELESS[:600], teacher[:600])(PHOTOS[600:], CLUELESS[600:])
    assert np.mean((guessed > 0) == (teacher[600:] > 0)) > 0.95


def test_it_is_not_sure_of_what_the_first_pass_cannot_see():
    coin_flips = np.where(random.random((600, 1)) < 0.2, 8, -8).astype("float32")
    assert Student.fit(PHOTOS[:600], CLUELESS[:600], coin_flips)(PHOTOS[600:], CLUELESS[600:]).max() < 0
