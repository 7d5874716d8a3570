"""Guessing what the second look would say, from the first pass's vector."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import expit

from roomlens_models.calibration import fit_logistic
from roomlens_models.vectors import Vectors

ANCHORS = 1024
SHARPNESS = 2.0
RIDGE = 0.05
# Beyond these log-odds the teacher is sure, and how sure is not worth learning.
LOW, HIGH = -6, 4


@dataclass(frozen=True)
class Student:
    """Kernel ridge regression, then for each label a logistic blend with the first pass's own zero-shot answer.

    It has a closed form, so it is refitted in a second whenever there are new second looks or new phrases.
    """

    anchors: Vectors
    weights: Vectors
    offsets: Vectors
    blends: Vectors  # for each label: the regression's weight, the zero-shot answer's, and a bias

    @classmethod
    def fit(cls, photos: Vectors, zero_shot: Vectors, teacher: Vectors) -> "Student":
        """With no photos, the student repeats the zero-shot answer."""
        return Primer.of(photos).teach(zero_shot, teacher)

    def __call__(self, photos: Vectors, zero_shot: Vectors) -> Vectors:
        guess = _likeness(photos, self.anchors) @ self.weights + self.offsets
        of_guess, of_zero_shot, bias = self.blends.reshape(-1, 3).T
        return np.asarray(of_guess * guess + of_zero_shot * zero_shot + bias, np.float32)


@dataclass(frozen=True)
class Primer:
    """The dear part of the fit, which depends on the photos alone. A search reuses it for each query."""

    anchors: Vectors
    likeness: Vectors
    solver: Vectors
    leverage: Vectors

    @classmethod
    def of(cls, photos: Vectors) -> Self:
        anchors = photos[:ANCHORS]
        likeness = _likeness(photos, anchors).astype(np.float64)
        penalty = RIDGE * likeness[:ANCHORS] + 1e-6 * np.eye(len(anchors))
        solver = np.linalg.solve(likeness.T @ likeness + penalty, likeness.T)
        leverage = np.einsum("pa,ap->p", likeness, solver)[:, None]
        return cls(anchors, *(np.asarray(part, np.float32) for part in (likeness, solver, leverage)))

    def teach(self, zero_shot: Vectors, teacher: Vectors) -> Student:
        """From what the two looks said of the photos."""
        offsets = np.full(teacher.shape[1], LOW) if not len(teacher) else teacher.clip(LOW, HIGH).mean(axis=0)
        targets = np.asarray(teacher.clip(LOW, HIGH) - offsets, np.float32)
        weights = self.solver @ targets
        # Each photo's guess as if it had been left out, or the blend would trust the regression too much.
        left_out = offsets + (self.likeness @ weights - self.leverage * targets) / (1 - self.leverage)
        blends = [
            fit_logistic(np.c_[guess, prior, np.ones(len(guess))], expit(said), usual=(0, 1, 0), firmness=(2, 2, 0.3))
            for guess, prior, said in zip(left_out.T, zero_shot.T, teacher.T, strict=True)
        ]
        return Student(self.anchors, *(np.asarray(part, np.float32) for part in (weights, offsets, blends)))


def _likeness(photos: Vectors, anchors: Vectors) -> Vectors:
    return np.asarray(np.exp(SHARPNESS * (photos @ anchors.T - 1)), np.float32)
