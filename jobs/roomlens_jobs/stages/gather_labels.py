"""Training targets from the free signals: captions, tags and the second look."""

from functools import partial

from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F

from roomlens_jobs.job import Job, Result
from roomlens_jobs.vision.encoding import network_cache
from roomlens_jobs.vision.evidence import captioned_rooms, chance, with_captions
from roomlens_jobs.vision.looks import Looks, likely_or_best
from roomlens_jobs.vision.prompts import ask_rooms
from roomlens_jobs.vocabulary import load_rooms

_VALIDATION_SHARE = 0.05
# Where only the first pass has seen a photo, such a chance says that it does not know.
_IN_DOUBT = (0.35, 0.65)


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
    odds = with_captions(looks.log_odds(rooms, *judges, keep=likely_or_best), captioned_rooms(caption_labels, photos))
    by_photo = odds.groupBy("photo_id").agg(
        F.map_from_entries(F.collect_list(F.struct("label", chance(F.col("log_odds"))))).alias("chances"),
        F.max_by("label", F.struct("log_odds", "label")).alias("best_room"),
        F.bool_or("second_look").alias("second_look"),
        F.bool_or("captioned").alias("captioned"),
    )
    usable = by_photo.join(golden_photos_and_copies(golden_labels, photos), "photo_id", "left_anti")
    chosen = balanced(usable.join(splits(photos), "photo_id", "inner"), job.settings.training.photos_per_room)

    # A room that no caption names is not thereby absent: it is as likely as the photo makes it.
    chances = F.transform(F.lit(rooms), lambda room: F.coalesce(F.col("chances")[room], F.lit(0)).cast("float"))
    targets = F.map_filter(
        F.map_from_arrays(F.lit(rooms), chances), lambda _, target: F.col("second_look") | ~target.between(*_IN_DOUBT)
    )
    teacher = F.when(F.col("second_look"), "second_look").when(F.col("captioned"), "caption").otherwise("first_pass")
    weak_labels = chosen.select("photo_id", targets.alias("targets"), teacher.alias("teacher"), "split")
    return Result({"weak_labels": weak_labels}, rows_in=looks.photo_ids.count())


def balanced(photos: DataFrame, photos_per_room: int) -> DataFrame:
    """Cut the common rooms down to size, keeping the photos that were taught best."""
    best_taught = Window.partitionBy("best_room").orderBy(F.desc("second_look"), F.desc("captioned"), "photo_id")
    return photos.withColumn("place", F.row_number().over(best_taught)).where(F.col("place") <= photos_per_room)


def splits(photos: DataFrame) -> DataFrame:
    """(photo_id, split), by listing. A picture that listings of both splits have is in neither."""
    held_out = F.pmod(F.xxhash64("feed", "listing_id"), F.lit(1000)) < 1000 * _VALIDATION_SHARE
    sided = photos.withColumn("split", F.when(held_out, "validation").otherwise("train"))
    groups = sided.groupBy("duplicate_group").agg(
        F.collect_set("split").alias("in"), F.collect_set("photo_id").alias("ids")
    )
    return groups.where(F.size("in") == 1).select(F.explode("ids").alias("photo_id"), F.col("in")[0].alias("split"))


def golden_photos_and_copies(golden_labels: DataFrame, photos: DataFrame) -> DataFrame:
    groups = photos.join(golden_labels, ["feed", "source"], "left_semi").select("duplicate_group")
    return photos.join(groups, "duplicate_group", "left_semi").select("photo_id")
