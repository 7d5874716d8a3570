"""From scores to probabilities, and from probabilities to a threshold."""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import expit


def fit_logistic(features: ArrayLike, targets: ArrayLike, usual: ArrayLike, firmness: ArrayLike) -> NDArray[np.float64]:
    """Logistic regression whose weights stay near `usual` until the rows say otherwise.

    `firmness` is the precision of that prior. Targets may be probabilities.
    """
    x, y, prior, precision = (np.asarray(values, np.float64) for values in (features, targets, usual, firmness))

    def loss(weights: NDArray[np.float64]) -> float:
        odds = x @ weights
        return float(np.sum(np.logaddexp(0, odds) - y * odds) + precision @ (weights - prior) ** 2 / 2)

    weights = prior
    for _ in range(25):
        chance = expit(x @ weights)
        gradient = x.T @ (chance - y) + precision * (weights - prior)
        step = np.linalg.solve((x.T * (chance * (1 - chance))) @ x + np.diag(precision), gradient)
        while loss(weights - step) > loss(weights) + 1e-9:  # Newton's full step can overshoot
            step /= 2
        weights = weights - step
        if np.abs(step).max() < 1e-4:
            break
    return weights


def least_log_odds(
    histogram: NDArray[np.float64], judged: NDArray[np.float64], precision: float, usual_top: float = np.inf
) -> float:
    """The lowest threshold at which the photos let in are expected to be right with this `precision`.

    `histogram` has rows of (log-odds to one decimal, photos), and `judged` rows of (log-odds, present). Judged photos
    only bend the scale, so a handful move a threshold a little, and none leave it where the scores alone put it.
    If the best photos score above `usual_top`, the whole scale is taken to be too high by as much.
    """
    steps = np.arange(200, -41, -1) / 10
    photos = np.bincount((200 - histogram[:, 0] * 10).round().clip(0, 240).astype(int), histogram[:, 1], len(steps))
    best_twentieth = np.cumsum(photos) > photos[steps > 0].sum() / 20
    excess = max(steps[best_twentieth.argmax()] - usual_top, 0) if photos.any() else 0

    scores, present = judged.T
    slope, shift = fit_logistic(np.c_[scores, np.ones(len(scores))], present, usual=(1, -excess), firmness=(4, 0.3))
    right = expit(slope * steps + shift)
    # However sure the rest are, a photo stays out if it is five times as likely to be wrong as is allowed on average.
    is_likely = right >= max(1 - 5 * (1 - precision), 0.5)
    passing = (np.cumsum(right * photos) >= precision * np.cumsum(photos)) & is_likely
    let_in = steps[np.logical_and.accumulate(passing)]
    return float(let_in[-1]) if len(let_in) else np.inf
