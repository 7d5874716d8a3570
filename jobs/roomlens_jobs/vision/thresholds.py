"""A threshold for each room and phrase."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from pyspark.sql import DataFrame, Row
from pyspark.sql import functions as F
from scipy.special import expit

from roomlens_jobs.vision.golden import judged_photos
from roomlens_jobs.vision.looks import FLOOR
from roomlens_models.calibration import least_log_odds


@dataclass(frozen=True)
class Threshold:
    log_odds: float  # infinite where no photo is likely enough
    golden_photos: int

    def row(self) -> dict[str, float]:
        return {"threshold": float(expit(self.log_odds)), "golden_photos": self.golden_photos}


def choose_thresholds(
    odds: DataFrame,
    labels: Iterable[str],
    golden: DataFrame,
    photos: DataFrame,
    precision: float,
    usual_top: float = math.inf,
) -> dict[str, Threshold]:
    """`odds` has (photo_id, label, log_odds), and `golden` the golden labels of the same task."""
    steps = odds.groupBy("label", (F.floor(F.col("log_odds") * 10) / 10).alias("step")).count()
    tuning = judged_photos(golden, photos).where("tunes")
    of_tuning = odds.join(F.broadcast(tuning.select("photo_id")), "photo_id", "left_semi")
    tuning = tuning.join(of_tuning, ["photo_id", "label"], "left")
    histograms = _by_label(steps.collect())
    judged = _by_label(tuning.select("label", F.greatest("log_odds", F.lit(FLOOR)), "present").collect())
    return {
        label: Threshold(least_log_odds(histograms[label], judged[label], precision, usual_top), len(judged[label]))
        for label in labels
    }


def with_threshold(odds: DataFrame, thresholds: dict[str, Threshold]) -> DataFrame:
    least = F.map_from_arrays(F.lit(list(thresholds)), F.lit([t.log_odds for t in thresholds.values()]))
    return odds.withColumn("least_log_odds", least[F.col("label")])


def _by_label(rows: list[Row]) -> dict[str, np.typing.NDArray[np.float64]]:
    grouped = defaultdict(list)
    for label, *values in sorted(rows):
        grouped[label].append(values)
    return defaultdict(lambda: np.empty((0, 2)), {label: np.array(rows, float) for label, rows in grouped.items()})
