"""Training targets from the free signals: captions, tags and the second look."""

from functools import partial

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from roomlens_jobs.job import Job, Result
from roomlens_jobs.vision.encoding import network_cache
from roomlens_jobs.vision.evidence import captioned_rooms, chance, with_captions
from roomlens_jobs.vision.looks import Looks
from roomlens_jobs.vision.prompts import ask_rooms
from roomlens_jobs.vocabulary import load_rooms

MOST_PHOTOS = 200_000


def run(
    job: Job,
    photos: DataFrame,
    vectors: DataFrame,
    second_looks: DataFrame,
    caption_labels: DataFrame,
    golden_labels: DataFrame,
) -> Result:
    rooms, looks = list(load_rooms(job.settings)), Looks(job, photos, vectors, second_looks)
    judges = looks.judges(partial(ask_rooms, cache=network_cache(job), settings=job.settings))
    odds = with_captions(looks.log_odds(rooms, *judges, keep_best=True), captioned_rooms(caption_labels, photos))
    likely = odds.groupBy("photo_id").agg(
        F.map_from_entries(F.collect_list(F.struct("label", chance(F.col("log_odds"))))).alias("chances"),
        F.bool_or("second_look").alias("second_look"),
        F.bool_or("captioned").alias("captioned"),
    )
    # A room that no caption names is not thereby absent: it is as likely as the photo makes it.
    targets = F.transform(F.lit(rooms), lambda room: F.coalesce(F.col("chances")[room], F.lit(0)).cast("float"))
    teacher = F.when(F.col("second_look"), "second_look").when(F.col("captioned"), "caption").otherwise("first_pass")
    best_taught = (
        likely.join(golden_photos_and_copies(golden_labels, photos), "photo_id", "left_anti")
        .orderBy(F.desc("second_look"), F.desc("captioned"), "photo_id")
        .limit(MOST_PHOTOS)
    )
    weak_labels = best_taught.select(
        "photo_id", F.map_from_arrays(F.lit(rooms), targets).alias("targets"), teacher.alias("teacher")
    )
    return Result({"weak_labels": weak_labels}, rows_in=looks.photo_ids.count())


def golden_photos_and_copies(golden_labels: DataFrame, photos: DataFrame) -> DataFrame:
    groups = photos.join(golden_labels, ["feed", "source"], "left_semi").select("duplicate_group")
    return photos.join(groups, "duplicate_group", "left_semi").select("photo_id")
