"""Home tours, and what in a listing does not match its photos."""

from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F

from roomlens_jobs.changes import Stale, changed
from roomlens_jobs.job import Job, Result
from roomlens_jobs.plan.declarations import LISTING
from roomlens_jobs.settings.section import Section
from roomlens_jobs.text.assertions import AssertionRules
from roomlens_jobs.text.sentences import occurrences
from roomlens_jobs.text.words import load_language
from roomlens_jobs.vocabulary import load_vocabulary

# A false alarm costs more than a miss, so a photo that may well show the room is enough.
MAY_SHOW = 0.15


class Tours(Section):
    order: list[str]
    covers: list[str]
    stated_by: dict[str, list[str]]


def run(job: Job, listings: DataFrame, photos: DataFrame, photo_rooms: DataFrame) -> Result:
    file, language = load_vocabulary("tours", Tours, job.settings), load_language(job.settings)
    relabelled = Stale.of(job, changed(photo_rooms, job.live("photo_rooms"), "photo_id"))
    stale = Stale.of(
        job,
        changed(listings, job.live("listings"), *LISTING),
        changed(photos, job.live("photos"), *LISTING),
        relabelled.to_redo(photos).select(*LISTING),
    )
    homes, theirs = stale.to_redo(listings), stale.to_redo(photos)
    shown = with_rooms(theirs, Stale.of(job, theirs.select("photo_id")).to_redo(photo_rooms)).cache()

    words = {words[0]: words for words in file.stated_by.values()}
    room_of = F.map_from_arrays(F.lit(list(words)), F.lit(list(file.stated_by)))
    said = AssertionRules.load(language, job.settings).with_doubt(occurrences(homes, words, language))
    stated = said.where(F.isnull("doubt")).select(*LISTING, room_of[F.col("phrase")].alias("room"), "sentence")
    missing = stale.standing("listing_audit").where(F.col("finding") == "room_not_shown")
    audit = missing.unionByName(rooms_not_shown(stated, homes, shown), allowMissingColumns=True)

    result = stale.result(listings, tours=tours(shown, file))
    result.tables["listing_audit"] = audit.unionByName(shared_photos(photos))
    return result


def with_rooms(photos: DataFrame, photo_rooms: DataFrame) -> DataFrame:
    rooms = photo_rooms.groupBy("photo_id").agg(
        F.max(F.struct("score", "room", "is_room")).alias("best"),
        F.collect_list(F.when(F.col("is_room") | (F.col("score") > MAY_SHOW), F.col("room"))).alias("may_show"),
    )
    return photos.drop("caption", "error").join(rooms, "photo_id", "inner").select("*", "best.*").drop("best")


def tours(shown: DataFrame, file: Tours) -> DataFrame:
    """The cover, then room by room. Within a room the feed's own order stands, and flawed photos come last."""
    visit, is_flawed = Window.partitionBy(*LISTING), F.isnotnull("flaw")
    copies = Window.partitionBy(*LISTING, "duplicate_group").orderBy(is_flawed, F.desc("width"), "position", "source")
    distinct = shown.withColumn("copy", F.row_number().over(copies)).where("copy = 1")
    fittest_cover = visit.orderBy(
        is_flawed,
        F.col("score") < 0.5,
        _place_in(file.covers),
        F.col("height") > F.col("width"),
        "position",
        "source",
    )
    covered = distinct.withColumn("is_cover", F.row_number().over(fittest_cover) == 1)
    in_order = visit.orderBy(~F.col("is_cover"), is_flawed, _place_in(file.order), "room", "position", "source")
    return covered.withColumn("position", F.row_number().over(in_order))


def rooms_not_shown(stated: DataFrame, listings: DataFrame, shown: DataFrame) -> DataFrame:
    for room in ("bedroom", "bathroom"):
        counted = F.format_string(f"The listing counts its {room}s.").alias("sentence")
        stated = stated.unionByName(listings.where(f"{room}s > 0").select(*LISTING, F.lit(room).alias("room"), counted))
    seen = shown.select(*LISTING, F.explode("may_show").alias("room"))
    missing = stated.join(seen, [*LISTING, "room"], "left_anti").groupBy(*LISTING, F.col("room").alias("subject"))
    return missing.agg(F.min("sentence").alias("detail")).withColumn("finding", F.lit("room_not_shown"))


def shared_photos(photos: DataFrame) -> DataFrame:
    listing = F.xxhash64(*LISTING)
    # Comparing the least and the greatest is one light pass, which leaves few pictures whose listings are counted.
    shared = (
        photos.groupBy("duplicate_group").agg((F.min(listing) < F.max(listing)).alias("is_shared")).where("is_shared")
    )
    uses = (
        photos.select(*LISTING, "source", "photo_id", "duplicate_group")
        .join(shared, "duplicate_group", "left_semi")
        .cache()
    )
    users = uses.groupBy("duplicate_group").agg(F.count_distinct(*LISTING).alias("listings"))
    return uses.join(users, "duplicate_group", "inner").select(
        *LISTING,
        F.lit("shared_photo").alias("finding"),
        F.col("source").alias("subject"),
        F.format_string("%d listings have this picture.", "listings").alias("detail"),
        "photo_id",
    )


def _place_in(rooms: list[str]) -> Column:
    return F.array_position(F.array_append(F.lit(rooms).cast("array<string>"), F.col("room")), F.col("room"))
