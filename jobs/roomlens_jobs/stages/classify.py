"""Styles, and all that has been taught, from stored vectors: no photo is read."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F
from scipy.special import expit, logit

from roomlens_jobs.changes import Stale, changed
from roomlens_jobs.job import Job, Result
from roomlens_jobs.lessons import STYLE, Lesson, current_lessons
from roomlens_jobs.tables import empty_table
from roomlens_jobs.vision.encoding import network_cache
from roomlens_jobs.vision.evidence import chance
from roomlens_jobs.vision.looks import Judge, Looks, among_best, seen_otherwise
from roomlens_jobs.vision.styles import Styles
from roomlens_models.encoders import FIRST_PASS, SECOND_LOOK
from roomlens_models.vectors import Vectors


def run(job: Job, photos: DataFrame, vectors: DataFrame, second_looks: DataFrame, photo_rooms: DataFrame) -> Result:
    exteriors = exteriors_in(photo_rooms)
    relabelled = changed(exteriors, exteriors_in(job.live("photo_rooms")), "photo_id")
    stale = Stale.of(job, seen_otherwise(job, photos, second_looks), relabelled)
    looks = Looks(job, photos, vectors, second_looks, stale=stale)
    taught = empty_table(job.spark, "taught_labels")
    for name, lesson in current_lessons(job.lake).items():
        if name != STYLE:
            taught = taught.unionByName(applied(looks, name, lesson))
    return stale.result(looks.photo_ids, photo_styles=styles_of(looks, stale.to_redo(exteriors)), taught_labels=taught)


def exteriors_in(photo_rooms: DataFrame) -> DataFrame:
    is_exterior = (F.col("room") == "exterior") & (F.col("is_room") | (F.col("score") > 0.5))
    return photo_rooms.where(is_exterior).select("photo_id")


def styles_of(looks: Looks, exteriors: DataFrame) -> DataFrame:
    job = looks.job
    first = Styles.ask(FIRST_PASS, network_cache(job), job.settings, job.lake)
    second = None if looks.second.isEmpty() else Styles.ask(SECOND_LOOK, network_cache(job), job.settings, job.lake)
    if second and second.names != first.names:  # it was taught while the second look was off
        second = None
    odds = looks.log_odds(first.names, _as_log_odds(first), second and _as_log_odds(second), keep=_top_three)
    rank = F.row_number().over(Window.partitionBy("photo_id").orderBy(F.desc("log_odds"), "label"))
    ranked = odds.join(exteriors, "photo_id", "left_semi").withColumn("rank", rank)
    return ranked.where("rank <= 3").withColumns({"style": F.col("label"), "score": chance(F.col("log_odds"))})


def applied(looks: Looks, name: str, lesson: Lesson) -> DataFrame:
    first, second = (
        _as_log_odds(lesson.load(looks.job.lake, encoder)) if encoder.name in lesson.heads else None
        for encoder in (FIRST_PASS, SECOND_LOOK)
    )
    assert first
    odds = looks.log_odds(lesson.classes, first, second)
    return odds.select(
        "photo_id", F.lit(name).alias("task"), "label", chance(F.col("log_odds")).alias("score"), "second_look"
    )


def _as_log_odds(chances: Callable[[Vectors], Vectors]) -> Judge:
    return lambda photos: logit(chances(photos).astype(np.float64).clip(1e-9, 1 - 1e-6))


def _top_three(odds: Vectors) -> NDArray[np.bool_]:
    """Most photos are plainly of no building, and need no row."""
    return np.asarray(among_best(odds, 3) & (expit(odds).sum(axis=1, keepdims=True) > 0.001))
