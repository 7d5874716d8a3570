"""Models on the golden set: a report on one half, and on the other the gate that a candidate must pass."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from roomlens_jobs.vision.registry import RoomReport
from roomlens_models.calibration import least_log_odds

_RESAMPLES = 1000
_CONFIDENCE = 0.99  # each of a dozen rooms gets its chance to trip the gate
_FEWEST_OF_EACH = 10  # with fewer photos with the room, or without, resampling itself cannot be trusted

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Judged:
    """A model's log-odds for the golden photos of one room. Every model has the photos in the same order."""

    log_odds: Floats
    present: NDArray[np.bool_]
    tunes: NDArray[np.bool_]


def report(rooms: Mapping[str, Judged], precision: float) -> Iterator[RoomReport]:
    for room, judged in rooms.items():
        scores, present = judged.log_odds[~judged.tunes], judged.present[~judged.tunes]
        if present.any():
            histogram = np.c_[judged.log_odds, np.ones(len(judged.log_odds))]
            least = least_log_odds(histogram, np.c_[judged.log_odds, judged.present][judged.tunes], precision)
            let_in = present[scores >= least]
            yield RoomReport(
                room=room,
                positives=present.sum(),
                average_precision=average_precision(scores, present, np.ones((1, len(scores))))[0],
                threshold=expit(least),
                precision=let_in.mean() if len(let_in) else None,
                recall=let_in.sum() / present.sum(),
            )


def comparable(rooms: Mapping[str, Judged]) -> list[str]:
    """The rooms that have enough golden photos for the gate to say anything."""
    counts = {room: np.bincount(judged.present[judged.tunes], minlength=2) for room, judged in rooms.items()}
    return [room for room, count in counts.items() if count.min() >= _FEWEST_OF_EACH]


def worse_rooms(candidate: Mapping[str, Judged], live: Mapping[str, Judged], tolerance: float) -> Iterator[str]:
    """Each room whose average precision falls by more than `tolerance`, and by more than the luck of the draw."""
    for room in comparable(candidate):
        tunes = candidate[room].tunes
        present = candidate[room].present[tunes]
        # The first row is the golden set as it is. Both models get the same resamples, so shared luck cancels out.
        draws = np.vstack([np.ones(len(present)), np.random.default_rng(0).poisson(1, (_RESAMPLES, len(present)))])
        new, old = (average_precision(model[room].log_odds[tunes], present, draws) for model in (candidate, live))
        if old[0] - new[0] > tolerance and np.mean(new < old) >= _CONFIDENCE:
            yield f"{room} (average precision {new[0]:.3f} against {old[0]:.3f}, on {present.sum()} photos of it)"


def average_precision(scores: Floats, present: NDArray[np.bool_], draws: Floats) -> Floats:
    """One for each row of `draws`, which says how many times each photo counts."""
    order = np.argsort(-scores)
    last_of_ties = np.append(np.diff(scores[order]) != 0, True)
    let_in, right = (np.cumsum(counts[:, order], axis=1)[:, last_of_ties] for counts in (draws, draws * present))
    gains = np.diff(right, axis=1, prepend=0)
    return np.asarray((gains * right / let_in.clip(1)).sum(axis=1) / right[:, -1].clip(1))
