"""What the two passes saw, as log-odds for any set of labels."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
from numpy.typing import ArrayLike, NDArray
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from roomlens_jobs.changes import Stale, changed
from roomlens_jobs.job import Job
from roomlens_jobs.vision.encoding import vectors_of, vectors_of_few
from roomlens_models.encoders import FIRST_PASS, SECOND_LOOK, Backbone, Encoder
from roomlens_models.student import Student
from roomlens_models.vectors import Vectors, unpack

Judge = Callable[[Vectors], Vectors]  # from photos' vectors to their log-odds, a column for each label
Keep = Callable[[Vectors], NDArray[np.bool_]]  # which of those are made into rows

# Pairs below these log-odds (a 2% chance) are never made into rows, so there is no photos by phrases table.
FLOOR = -4.0
_MOST_LABELS_A_PHOTO = 16
_MOST_LESSONS = 20_000


def among_best(odds: Vectors, count: int) -> NDArray[np.bool_]:
    place = max(odds.shape[1] - count, 0)
    return np.asarray(odds >= np.partition(odds, place, axis=1)[:, place, None])


def likely(odds: Vectors, floor: ArrayLike = FLOOR) -> NDArray[np.bool_]:
    return (odds > np.asarray(floor)) & among_best(odds, _MOST_LABELS_A_PHOTO)


def likely_or_best(odds: Vectors) -> NDArray[np.bool_]:
    return likely(odds) | among_best(odds, 1)


@dataclass
class Looks:
    """The stored vectors of the readable photos of this catalogue."""

    job: Job
    photos: DataFrame
    vectors: DataFrame
    second_looks: DataFrame
    encoder: Encoder | Backbone = FIRST_PASS  # whose `vectors` are judged where there is no second look
    # These narrow `log_odds` to some of the photos.
    stale: Stale | None = None
    ids_below: str | None = None

    def among(self, rows: DataFrame) -> DataFrame:
        rows = rows.where(F.col("photo_id") < self.ids_below) if self.ids_below else rows
        return self.stale.to_redo(rows) if self.stale else rows

    @cached_property
    def photo_ids(self) -> DataFrame:
        return self.photos.where(F.col("status") == "ok").select("photo_id").distinct().cache()

    @cached_property
    def second(self) -> DataFrame:
        if self.job.settings.second_look == 0:
            return vectors_of(self.second_looks, SECOND_LOOK).limit(0)
        return vectors_of(self.second_looks, SECOND_LOOK).join(self.photo_ids, "photo_id", "left_semi").cache()

    def judges(self, ask: Callable[[Encoder], Judge]) -> tuple[Judge, Judge | None]:
        """The first pass, taught by the second looks so far; and the second look, if there has been any."""
        zero_shot, (first, second) = ask(FIRST_PASS), self._lessons()
        if not len(first):
            return zero_shot, None
        teacher = ask(SECOND_LOOK)
        student = Student.fit(first, zero_shot(first), teacher(second))
        return lambda photos: student(photos, zero_shot(photos)), teacher

    def log_odds(self, labels: Sequence[str], first: Judge, second: Judge | None, *, keep: Keep = likely) -> DataFrame:
        """(photo_id, label, log_odds, second_look) for each pair to `keep`, from the best look that the photo has had.

        Vectors are scored where they lie, and only these narrow rows are joined.
        """
        stored, ids = vectors_of(self.vectors, self.encoder), self.among(self.photo_ids)
        ids = ids.join(self.second, "photo_id", "left_anti") if second else ids
        if self.stale and self.stale.keys is not None:
            by_first = _pairs(vectors_of_few(stored, ids), self.encoder, first, labels, keep)
        else:
            by_first = _pairs(self.among(stored), self.encoder, first, labels, keep).join(ids, "photo_id", "left_semi")
        by_first = by_first.withColumn("second_look", F.lit(False))
        if second is None:
            return by_first
        by_second = _pairs(self.among(self.second), SECOND_LOOK, second, labels, keep)
        return by_first.unionByName(by_second.withColumn("second_look", F.lit(True)))

    def _lessons(self) -> tuple[Vectors, Vectors]:
        """Both vectors of the photos with a second look. Ids are hashes, so the first few are a fair sample."""
        sample = (
            self.second.select("photo_id", F.col("vector").alias("second")).orderBy("photo_id").limit(_MOST_LESSONS)
        )
        first = vectors_of_few(vectors_of(self.vectors, FIRST_PASS), sample)
        pairs = first.join(F.broadcast(sample), "photo_id").toArrow().sort_by("photo_id")
        return (
            unpack(pairs["vector"].to_pylist(), FIRST_PASS.dimensions),
            unpack(pairs["second"].to_pylist(), SECOND_LOOK.dimensions),
        )


def seen_otherwise(job: Job, photos: DataFrame, second_looks: DataFrame) -> DataFrame:
    """The id of each photo that has come, gone or had its second look since the live release."""
    by_photo = changed(photos, job.live("photos"), "photo_id")
    return by_photo.union(changed(second_looks.select("photo_id", "encoder"), job.live("second_looks"), "photo_id"))


def _pairs(
    vectors: DataFrame, encoder: Encoder | Backbone, judge: Judge, labels: Sequence[str], keep: Keep
) -> DataFrame:
    dimensions, names = encoder.dimensions, list(labels)

    def kept_pairs(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            odds = judge(unpack(batch["vector"].to_pylist(), dimensions))
            rows, columns = np.nonzero(keep(odds))
            # The last digits vary with how the rows were batched.
            rounded = odds[rows, columns].astype(np.float64).round(2)
            yield pa.record_batch(
                [batch["photo_id"].take(rows), pa.array(names).take(columns), rounded], names=list("plo")
            )

    return vectors.select("photo_id", "vector").mapInArrow(kept_pairs, "photo_id string, label string, log_odds double")
