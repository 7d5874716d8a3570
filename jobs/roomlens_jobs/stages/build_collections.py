"""Collections: does the photo show it, is this its room, and does the listing say so?"""

from collections.abc import Iterable, Sequence
from functools import partial
from itertools import chain

from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F

from roomlens_jobs.changes import Stale, changed
from roomlens_jobs.job import Job, Result
from roomlens_jobs.lessons import STYLE
from roomlens_jobs.plan.declarations import LISTING
from roomlens_jobs.tables import table_of
from roomlens_jobs.vision.encoding import network_cache
from roomlens_jobs.vision.evidence import MENTION_WEIGHT, chance, collection_phrases, log_odds_of, rounded
from roomlens_jobs.vision.looks import FLOOR, Looks, likely, seen_otherwise
from roomlens_jobs.vision.prompts import UNBACKED_WEIGHT, ask_phrases
from roomlens_jobs.vision.thresholds import choose_thresholds, with_threshold
from roomlens_jobs.vocabulary import load_rooms

WRONG_ROOM_WEIGHT = -1.0
# Where a phrase's best photos score higher than this, so do its look-alikes, and its threshold rises to match.
USUAL_TOP = 6.0
# Only golden labels take a threshold below 0. Without them, a photo that is less likely than this is not worth a row.
NEAR_MISS = -2.0


def run(
    job: Job,
    photos: DataFrame,
    vectors: DataFrame,
    second_looks: DataFrame,
    photo_rooms: DataFrame,
    photo_styles: DataFrame,
    taught_labels: DataFrame,
    phrases: DataFrame,
    mentions: DataFrame,
    golden_labels: DataFrame,
) -> Result:
    settings, rooms_of = job.settings, collection_phrases(phrases)
    golden = golden_labels.where(F.col("task") == "feature")
    judged = sorted(row.label for row in golden.select("label").distinct().collect())
    reworded = Stale.of(job, changed(mentions, job.live("mentions"), *LISTING))
    stale = Stale.of(job, seen_otherwise(job, photos, second_looks), reworded.to_redo(photos).select("photo_id"))
    looks = Looks(job, photos, vectors, second_looks, stale=stale)
    standing = stale.standing("candidates").where(F.col("phrase").isin(list(rooms_of)))
    seen = image_odds(looks, rooms_of, judged).union(
        standing.select("photo_id", "phrase", log_odds_of("image_score"), "second_look")
    )

    rooms = load_rooms(settings)
    not_photos = [name for name, room in rooms.items() if not room.is_photo]
    inner_scenes = [name for name, room in rooms.items() if room.within_others]
    placed, classes = with_rooms(photos, photo_rooms, not_photos), as_labels(photo_styles, taught_labels, rooms_of)
    labels = [*rooms_of, *sorted(row.label for row in classes.select("label").distinct().collect())]
    odds = weighed(seen.unionByName(classes), placed, phrases, mentions, inner_scenes, judged).cache()
    thresholds = choose_thresholds(odds, labels, golden, photos, settings.collection_precision, USUAL_TOP)
    candidates = with_verdict(with_marks(with_threshold(odds, thresholds), golden, photos))
    candidates = candidates.withColumnRenamed("label", "phrase").cache()

    verdicts: dict[str, int] = dict(candidates.groupBy("verdict").count().collect())
    ends = [{"phrase": phrase, **threshold.row()} for phrase, threshold in thresholds.items()]
    tables = {
        "collections": ranked(candidates.where(F.col("verdict") == "included")),
        "candidates": candidates,
        "phrase_thresholds": table_of(job.spark, "phrase_thresholds", ends),
    }
    left_out = {verdict: rows for verdict, rows in verdicts.items() if verdict != "included"}
    return Result(tables, rows_in=sum(verdicts.values()), dropped=left_out)


def image_odds(looks: Looks, rooms_of: dict[str, list[str]], judged: list[str]) -> DataFrame:
    """What each photo says of each phrase by itself."""
    judges = looks.judges(partial(ask_phrases, rooms_of, cache=network_cache(looks.job), settings=looks.job.settings))
    floors = [FLOOR if phrase in judged else NEAR_MISS for phrase in rooms_of]
    odds = looks.log_odds(list(rooms_of), *judges, keep=partial(likely, floor=floors))
    return odds.select("photo_id", "label", rounded(F.col("log_odds")).alias("image_odds"), "second_look")


def as_labels(photo_styles: DataFrame, taught_labels: DataFrame, phrases: Iterable[str]) -> DataFrame:
    """Styles and taught classes, each under the name of its collection, which is never a phrase's."""
    styles = photo_styles.withColumns({"task": F.lit(STYLE), "label": F.col("style")})
    task, label = F.col("task"), F.col("label")
    is_taken = label.isin(list(phrases))
    name = F.when(task != label, F.concat_ws(": ", task, label)).when(is_taken, F.concat(F.lit("taught: "), label))
    log_odds = log_odds_of("score")
    kept = taught_labels.unionByName(styles, allowMissingColumns=True).where(log_odds > FLOOR)
    return kept.select("photo_id", name.otherwise(label).alias("label"), log_odds.alias("image_odds"), "second_look")


def with_rooms(photos: DataFrame, photo_rooms: DataFrame, not_photos: list[str]) -> DataFrame:
    """Add each photo's likely rooms. A floor plan or a picture covered in text has a flaw, as a blurred one does."""
    rooms = photo_rooms.groupBy("photo_id").agg(
        F.collect_list("room").alias("photo_rooms"),
        F.bool_or(F.col("room").isin(not_photos) & (F.col("score") > 0.5)).alias("is_artwork"),
    )
    flaw = F.coalesce("flaw", F.when(F.col("is_artwork"), "not a photograph")).alias("flaw")
    joined = photos.join(rooms, "photo_id", "inner")
    return joined.select("photo_id", "feed", "listing_id", "duplicate_group", "photo_rooms", flaw)


def weighed(
    seen: DataFrame,
    photos: DataFrame,
    phrases: DataFrame,
    mentions: DataFrame,
    inner_scenes: list[str],
    judged: Sequence[str] = (),
) -> DataFrame:
    """One row for each photo and phrase, from the listing and sentence that back it best."""
    label = F.col("phrase").alias("label")
    asserted = mentions.where("asserted").select("feed", "listing_id", label, "sentence", F.col("rooms").alias("named"))
    pairs = (
        seen.join(photos, "photo_id", "inner")
        .join(F.broadcast(phrases.where("is_collection").select(label, "rooms", "origin")), "label", "left")
        .join(asserted, ["feed", "listing_id", "label"], "left")
        # With neither a sentence nor golden labels to help it, a photo that is unlikely by itself is far out of reach.
        .where(F.isnotnull("sentence") | (F.col("image_odds") > 0) | F.isnull("origin") | F.col("label").isin(*judged))
    )
    in_usual_room = F.isnull("rooms") | (F.size("rooms") == 0) | F.arrays_overlap("photo_rooms", "rooms")
    # "Bathrooms with granite counters" says nothing of the kitchen's. But "a yard with a pool" names only the
    # surroundings, so a sentence narrows the phrase's rooms only where it names one of them, and "a hot tub on the
    # deck" never rules out a photo of nothing but the tub.
    is_close_up = F.arrays_overlap(F.array_intersect("photo_rooms", "rooms"), F.lit(inner_scenes).cast("array<string>"))
    narrows = F.arrays_overlap("named", "rooms") & ~is_close_up
    backs_photo = F.arrays_overlap("photo_rooms", "named") | (~narrows & in_usual_room)
    backed = F.col("sentence").isNotNull() & backs_photo
    unbacked = F.coalesce(F.create_map(*map(F.lit, chain(*UNBACKED_WEIGHT.items())))[F.col("origin")], F.lit(0))
    context = F.when(backed, MENTION_WEIGHT).otherwise(unbacked + F.when(in_usual_room, 0).otherwise(WRONG_ROOM_WEIGHT))
    scored = pairs.withColumns(
        {
            "log_odds": F.col("image_odds") + context,
            "room_fits": backed | in_usual_room,
            "sentence": F.when(backed, F.col("sentence")),
        }
    )
    clearest = Window.partitionBy("photo_id", "label").orderBy(
        F.desc("log_odds"), F.length("sentence"), "sentence", "feed", "listing_id"
    )
    return (
        scored.withColumn("place", F.row_number().over(clearest))
        .where("place = 1")
        .drop("photo_rooms", "rooms", "named")
    )


def with_marks(odds: DataFrame, golden: DataFrame, photos: DataFrame) -> DataFrame:
    """A review's "wrong" holds for every copy of the picture."""
    marks = golden.where("reviewed and not present").join(photos, ["feed", "source"], "inner")
    wrong = marks.select("label", "duplicate_group", F.lit("marked wrong").alias("mark")).distinct()
    marked = odds.join(F.broadcast(wrong), ["label", "duplicate_group"], "left")
    return marked.withColumn("flaw", F.coalesce("mark", "flaw"))


def with_verdict(odds: DataFrame) -> DataFrame:
    copies = Window.partitionBy("label", "duplicate_group").orderBy(
        F.col("flaw").isNotNull(), F.desc("log_odds"), "photo_id"
    )
    verdict = (
        F.when(F.col("log_odds") < F.col("least_log_odds"), "below the threshold")
        .when(F.col("flaw").isNotNull(), F.col("flaw"))
        .when(F.row_number().over(copies) > 1, "near-duplicate")
        .otherwise("included")
    )
    scores = {"score": chance(F.col("log_odds")), "image_score": chance(F.col("image_odds"))}
    return odds.withColumns({"verdict": verdict, **scores})


def ranked(included: DataFrame) -> DataFrame:
    needs_the_text = F.col("image_odds") < F.col("least_log_odds")
    evidence = F.when(F.col("sentence").isNull(), "image").when(needs_the_text, "text").otherwise("both")
    rank = F.row_number().over(Window.partitionBy("phrase").orderBy(F.desc("log_odds"), "photo_id"))
    return included.withColumns({"rank": rank, "evidence": evidence})
