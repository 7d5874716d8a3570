"""Precision and recall of one room or phrase."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import precision_recall_curve

_RESAMPLES = 200


@dataclass(frozen=True)
class Judged:
    """Photos with a golden label for one room or phrase. A photo that was never a candidate scores 0."""

    scores: NDArray[np.float64]
    chosen: NDArray[np.bool_]
    present: NDArray[np.bool_]
    listings: NDArray[np.str_]

    def where(self, rows: NDArray[np.bool_] | NDArray[np.intp]) -> Self:
        return type(self)(self.scores[rows], self.chosen[rows], self.present[rows], self.listings[rows])

    @property
    def precision(self) -> float | None:
        return float(self.present[self.chosen].mean()) if self.chosen.any() else None

    @property
    def recall(self) -> float | None:
        return float(self.chosen[self.present].mean()) if self.present.any() else None

    def curve(self) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """Recall and precision at each threshold that could be set, strictest first."""
        if not self.present.any():
            return np.zeros(1), np.ones(1)
        precision, recall, thresholds = precision_recall_curve(self.present, self.scores)
        possible = np.append(thresholds > 0, True)
        return recall[possible][::-1], precision[possible][::-1]

    def recall_at(self, precision: float) -> float:
        """With the best threshold in hindsight."""
        recalls, precisions = self.curve()
        return float(recalls[precisions >= precision].max())

    def recall_interval(self, precision: float) -> tuple[float, float]:
        """A 95% interval for `recall_at`. Whole listings are resampled, since their photos go together."""
        _, listing = np.unique(self.listings, return_inverse=True)
        random, count = np.random.default_rng(0), int(listing.max()) + 1
        draws = random.multinomial(count, np.full(count, 1 / count), _RESAMPLES)
        resampled = (self.where(np.repeat(np.arange(len(listing)), times[listing])) for times in draws)
        low, high = np.quantile([judged.recall_at(precision) for judged in resampled], [0.025, 0.975])
        return float(low), float(high)
