"""Classes learned from a few example photos."""

import io
from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Literal, Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logsumexp, softmax

from roomlens_models.vectors import Vectors, unit

Method = Literal["linear head", "neighbours"]
Classes = NDArray[np.int64]

_NEIGHBOURS = 5
_FOLDS = 5
_LOOSENESS = 30  # of the linear heads: the inverse of their penalty
# A head fitted to few examples doubts every other photo of their class. This, over the root of their number, is added
# to its log-odds.
_TRUST = 3.5
_SHRINKAGE = 5  # added to each direction's variance, in mean variances
# A photo of the catalogue that is this much as like a class as its own examples are may well be of it. Such photos,
# from 2% to 40% of the catalogue, are not held against the class.
_SUSPECT_LIKENESS = 0.7
_SUSPECT_QUANTILES = (0.6, 0.98)


@dataclass(frozen=True)
class FewShot:
    """Two questions: which of the classes is a photo, and is it any of them?

    Without the second, every bedroom would be a hot tub or a fireplace.
    """

    centre: Vectors
    which: Vectors  # a row for each class with its bias last; or, for a vote, for each example with its class last
    votes: bool
    whether: Vectors  # a row for each class with its bias last, and a last row for the rest of the catalogue

    def shares(self, photos: Vectors) -> Vectors:
        """The chance of each class, if the photo is one of them."""
        centred = unit(photos - self.centre)
        return _vote(self.which, centred) if self.votes else softmax(_linear(self.which, centred), axis=1)

    def __call__(self, photos: Vectors) -> Vectors:
        """The chance of each class."""
        return self.shares(photos) * _is_any(self.whether, unit(photos - self.centre))[:, None]

    def to_bytes(self) -> bytes:
        np.savez(content := io.BytesIO(), **asdict(self))
        return content.getvalue()

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        return cls(**np.load(io.BytesIO(content)))


def learn(examples: Vectors, classes: Classes, catalogue: Vectors) -> tuple[FewShot, dict[Method, float]]:
    """The better method's model, and each method's cross-validated accuracy, with every class weighing the same.

    `classes` count from 0, each with two examples or more. A single class is told from the `catalogue`'s photos.
    """
    centre = catalogue.mean(axis=0)
    examples, catalogue = unit(examples - centre), unit(catalogue - centre)
    whitening = _whitening(catalogue)
    others = _unlike(catalogue @ whitening, examples @ whitening, classes)
    everything = np.vstack([examples @ whitening, others])
    with_rest = np.r_[classes, np.full(len(others), classes.max() + 1)]
    rows = _fit_linear(everything, with_rest, rest_weighs=4)
    whether = np.c_[rows[:, :-1] @ whitening.T, rows[:, -1]]
    whether[:-1, -1] += _TRUST / np.sqrt(np.bincount(classes))
    if classes.max() == 0:
        accuracy = _cross_validated(everything, with_rest, lambda x, y, new: _linear(_fit_linear(x, y), new))
        return FewShot(centre, np.zeros((1, len(centre) + 1), np.float32), False, whether), {"linear head": accuracy}

    accuracies: dict[Method, float] = {
        "linear head": _cross_validated(examples, classes, lambda x, y, new: _linear(_fit_linear(x, y), new)),
        "neighbours": _cross_validated(examples, classes, lambda x, y, new: _vote(np.c_[x, y], new)),
    }
    votes = accuracies["neighbours"] > accuracies["linear head"]
    which = np.c_[examples, classes].astype(np.float32) if votes else _fit_linear(examples, classes)
    return FewShot(centre, which, votes, whether), accuracies


def _whitening(catalogue: Vectors) -> Vectors:
    """Photos differ most in their room and their light. Damping those directions lets a small thing stand out."""
    variances, directions = np.linalg.eigh(catalogue.T @ catalogue)
    # A small catalogue spans few directions, and says nothing of the rest.
    damped = directions / np.sqrt(variances / variances[-len(catalogue) :].mean() + _SHRINKAGE)
    return np.asarray(damped / np.linalg.norm(catalogue @ damped, axis=1).mean(), np.float32)


def _unlike(catalogue: Vectors, examples: Vectors, classes: Classes) -> Vectors:
    is_unlike = np.ones(len(catalogue), bool)
    for own in (examples[classes == label] for label in np.unique(classes)):
        like_the_others = np.median(np.sum(own * unit(own.sum(axis=0) - own), axis=1))
        likeness = catalogue @ unit(own.sum(axis=0))
        is_unlike &= likeness <= np.clip(
            _SUSPECT_LIKENESS * like_the_others, *np.quantile(likeness, _SUSPECT_QUANTILES)
        )
    return catalogue[is_unlike] if is_unlike.sum() >= _FOLDS else catalogue


def _fit_linear(photos: Vectors, classes: Classes, rest_weighs: float = 1) -> Vectors:
    from sklearn.linear_model import LogisticRegression  # scoring needs none of it

    weights = 20 / np.bincount(classes) * np.sqrt(np.bincount(classes)[:-1].mean() / 20)
    weights[-1] *= rest_weighs
    fitted = LogisticRegression(C=_LOOSENESS, max_iter=300).fit(photos, classes, weights[classes])
    rows = np.c_[fitted.coef_, fitted.intercept_]
    return np.asarray(rows if len(rows) > 1 else np.vstack([0 * rows, rows]), np.float32)


def _linear(rows: Vectors, photos: Vectors) -> Vectors:
    return np.asarray(photos @ rows[:, :-1].T + rows[:, -1])


def _is_any(whether: Vectors, photos: Vectors) -> Vectors:
    scores = _linear(whether, photos)
    return np.asarray(expit(logsumexp(scores[:, :-1], axis=1) - scores[:, -1]), np.float32)


def _vote(examples: Vectors, photos: Vectors) -> Vectors:
    """The nearest examples vote, the nearer the louder. A class's closest example ranks those with no vote."""
    likeness, classes = photos @ examples[:, :-1].T, examples[:, -1].astype(int)
    loudness = softmax(10 * likeness, axis=1)
    is_near = likeness >= np.sort(likeness, axis=1)[:, -min(_NEIGHBOURS, len(examples)), None]
    votes = (loudness * np.where(is_near, 1, 0.01)) @ np.eye(classes.max() + 1)[classes]
    return np.asarray(votes / votes.sum(axis=1, keepdims=True), np.float32)


def _cross_validated(photos: Vectors, classes: Classes, score: Callable[[Vectors, Classes, Vectors], Vectors]) -> float:
    from sklearn.metrics import balanced_accuracy_score
    from sklearn.model_selection import StratifiedKFold

    folds = StratifiedKFold(min(_FOLDS, np.bincount(classes).min()), shuffle=True, random_state=0)
    guesses = np.empty_like(classes)
    for seen, new in folds.split(photos, classes):
        guesses[new] = score(photos[seen], classes[seen], photos[new]).argmax(axis=1)
    return float(balanced_accuracy_score(classes, guesses))
