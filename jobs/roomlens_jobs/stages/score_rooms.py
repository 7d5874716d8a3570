"""Room labels, from stored vectors: no photo is read."""

from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F

from roomlens_jobs.changes import Stale, changed
from roomlens_jobs.errors import RoomlensError
from roomlens_jobs.job import Job, Result
from roomlens_jobs.plan.declarations import LISTING
from roomlens_jobs.tables import table_of
from roomlens_jobs.vision.encoding import network_cache
from roomlens_jobs.vision.evidence import captioned_rooms, chance, log_odds_of, with_captions
from roomlens_jobs.vision.looks import Looks, likely_or_best, seen_otherwise
from roomlens_jobs.vision.prompts import ask_rooms
from roomlens_jobs.vision.registry import load_model
from roomlens_jobs.vision.thresholds import choose_thresholds, with_threshold
from roomlens_jobs.vocabulary import load_rooms
from roomlens_models.encoders import SECOND_LOOK
from roomlens_models.vectors import Vectors


def run(
    job: Job,
    photos: DataFrame,
    vectors: DataFrame,
    backbone_vectors: DataFrame,
    second_looks: DataFrame,
    live_model: DataFrame,
    caption_labels: DataFrame,
    golden_labels: DataFrame,
) -> Result:
    model = load_model(job.lake, live_model.collect()[0].version)
    stale = stale_photos(job, photos, second_looks, caption_labels)
    stored = backbone_vectors if model.backbone else vectors
    looks = Looks(job, photos, stored, second_looks, model.encoder, stale=stale)
    rooms, heads = load_rooms(job.settings), model.heads
    if untrained := [room for room in rooms if room not in heads.rooms]:
        raise RoomlensError(f"The live model has no head for {', '.join(untrained)}. `roomlens run` trains one.")
    columns = [heads.rooms.index(room) for room in rooms]

    def first(photos: Vectors) -> Vectors:
        return heads(photos)[:, columns]

    second = None if looks.second.isEmpty() else ask_rooms(SECOND_LOOK, network_cache(job), job.settings)

    odds = looks.log_odds(list(rooms), first, second, keep=likely_or_best)
    redone = stale.to_redo(photos)
    odds = shared_by_copies(with_captions(odds, captioned_rooms(caption_labels, redone)), redone)
    standing = stale.standing("photo_rooms").withColumns({"label": F.col("room"), "log_odds": log_odds_of("score")})
    kept = ["photo_id", "label", "log_odds", "second_look"]
    odds = odds.select(kept).cache().union(standing.select(kept))
    golden = golden_labels.where(F.col("task") == "room")
    thresholds = choose_thresholds(odds, rooms, golden, photos, job.settings.room_precision)
    photo_rooms = with_threshold(odds, thresholds).select(
        "photo_id",
        F.col("label").alias("room"),
        chance(F.col("log_odds")).alias("score"),
        (F.col("log_odds") >= F.col("least_log_odds")).alias("is_room"),
        F.lit(heads.version).alias("model_version"),
        "second_look",
    )
    described = [{"room": name, "image_of": room.image_of[0], **thresholds[name].row()} for name, room in rooms.items()]
    tables = {"photo_rooms": photo_rooms, "rooms": table_of(job.spark, "rooms", described)}
    return Result(tables, rows_in=looks.photo_ids.count(), reused=stale.reused(looks.photo_ids))


def stale_photos(job: Job, photos: DataFrame, second_looks: DataFrame, caption_labels: DataFrame) -> Stale:
    """Those that are seen or captioned otherwise than in the live release, and their copies then and now."""
    recaptioned = Stale.of(job, changed(caption_labels, job.live("caption_labels"), *LISTING, "source"))
    touched = Stale.of(job, seen_otherwise(job, photos, second_looks), recaptioned.to_redo(photos).select("photo_id"))
    members = photos.unionByName(job.live("photos"))
    groups = Stale.of(job, touched.to_redo(members).select("duplicate_group"))
    return Stale.of(job, groups.to_redo(members).select("photo_id"))


def shared_by_copies(odds: DataFrame, photos: DataFrame) -> DataFrame:
    """Copies of one picture get the same rooms: those of the copy that was seen best."""
    members = photos.select("photo_id", "duplicate_group").distinct()
    best_seen = Window.partitionBy("duplicate_group").orderBy(F.desc("second_look"), F.desc("captioned"), "photo_id")
    spoken_for = odds.join(members, "photo_id", "inner").withColumn("speaker", F.first("photo_id").over(best_seen))
    return spoken_for.where("photo_id = speaker").drop("photo_id", "speaker").join(members, "duplicate_group", "inner")
