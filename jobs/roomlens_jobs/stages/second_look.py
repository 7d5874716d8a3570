"""Spending the second look where it changes what people see."""

import math
from functools import partial

import numpy as np
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from roomlens_jobs.changes import Stale, changed
from roomlens_jobs.job import Job, Result
from roomlens_jobs.plan.declarations import LISTING
from roomlens_jobs.vision.encoding import encode, network_cache
from roomlens_jobs.vision.evidence import MENTION_WEIGHT, captioned_rooms, chance, collection_phrases, with_captions
from roomlens_jobs.vision.looks import FLOOR, Judge, Looks, likely
from roomlens_jobs.vision.prompts import ask_phrases, ask_rooms, load_prompts
from roomlens_jobs.vocabulary import load_rooms
from roomlens_models.encoders import SECOND_LOOK, Encoder

# The first rounds teach the first pass, which then chooses better where the rest of the budget goes.
TEACHING_ROUNDS = 3
MOST_A_TEACHING_ROUND = 1_000
# Up to this many photos, each round weighs them all, and for all that they might show.
SMALL_CATALOGUE = 20_000
# In a larger one, a room or phrase with lower log-odds than this never earns a photo its look.
LONG_SHOT = -2.0
# Beside 1 for any other room or phrase.
LEADING_ROOM_WEIGHT = 30
CHOSEN_PHRASE_WEIGHT = 10


def run(
    job: Job,
    photos: DataFrame,
    vectors: DataFrame,
    second_looks: DataFrame,
    caption_labels: DataFrame,
    phrases: DataFrame,
    mentions: DataFrame,
) -> Result:
    looks = Looks(job, photos, vectors, second_looks)
    total, seen = looks.photo_ids.count(), looks.second.count()
    budget = max(2000, total // 100) if job.settings.second_look is None else job.settings.second_look
    left = max(min(budget, total) - seen, 0)
    a_round = min(math.ceil(budget / (TEACHING_ROUNDS + 1)), MOST_A_TEACHING_ROUND)
    must_choose = budget < total
    is_teaching = must_choose and seen < TEACHING_ROUNDS * a_round
    this_round = min(a_round if is_teaching else left, left, job.settings.photos_per_commit)

    unseen = looks.photo_ids.join(looks.second, "photo_id", "left_anti")
    if this_round and must_choose:
        share = max((seen + this_round) / budget, SMALL_CATALOGUE / total)
        narrow(looks, unseen, this_round, share)
        worth = worth_of_a_look(
            looks, caption_labels, phrases, mentions, LONG_SHOT if total > SMALL_CATALOGUE else FLOOR
        )
        unseen = looks.among(unseen).join(worth, "photo_id", "left")
        unseen = unseen.orderBy(F.desc_nulls_last("worth"), "photo_id").limit(this_round)
    else:
        unseen = unseen.orderBy("photo_id").limit(this_round).withColumn("reason", F.lit(None))
    chosen = unseen.select("photo_id", F.coalesce("reason", F.lit("within the budget")).alias("reason"))
    return Result(
        {"second_looks": encode(job, chosen, this_round, SECOND_LOOK)},
        rows_in=total,
        reused=seen,
        dropped={"beyond the budget": total - seen - left},
        waiting=left - this_round,
    )


def narrow(looks: Looks, unseen: DataFrame, wanted: int, share: float) -> None:
    """Narrow the choice, so that a photo is seldom weighed twice.

    If enough photos have come since the live release, to them. Else to the `share` of the catalogue that has had its
    part of the budget after this round: ids are hashes, so those below a bound are a fair sample.
    """
    newcomers = Stale.of(looks.job, changed(looks.photos, looks.job.live("photos"), "photo_id"))
    bound = f"{int(share * 16**8):08x}"
    if newcomers.keys is not None and newcomers.to_redo(unseen).count() >= wanted:
        looks.stale = newcomers
    elif share < 1 and unseen.where(F.col("photo_id") < bound).count() >= wanted:
        looks.ids_below = bound


def worth_of_a_look(
    looks: Looks, caption_labels: DataFrame, phrases: DataFrame, mentions: DataFrame, floor: float
) -> DataFrame:
    """For each photo, the share of a room or collection that a look is expected to settle, summed over them."""
    settings, cache = looks.job.settings, network_cache(looks.job)
    rooms, rooms_of = list(load_rooms(settings)), collection_phrases(phrases)

    def ask(encoder: Encoder) -> Judge:
        judges = ask_rooms(encoder, cache, settings), ask_phrases(rooms_of, encoder, cache, settings)
        return lambda vectors: np.hstack([judge(vectors) for judge in judges])

    # A room and a phrase may share a name, so phrases are in quotes here.
    odds = looks.log_odds(
        [*rooms, *(f'"{phrase}"' for phrase in rooms_of)], *looks.judges(ask), keep=partial(likely, floor=floor)
    )
    quoted = F.format_string('"%s"', "phrase").alias("label")
    said = (
        mentions.where("asserted").select(*LISTING, quoted).groupBy(*LISTING).agg(F.collect_set("label").alias("said"))
    )
    photos = looks.among(looks.photos)
    said = said.join(photos, LISTING, "inner").groupBy("photo_id").agg(F.flatten(F.collect_list("said")).alias("said"))
    odds = with_captions(odds, captioned_rooms(caption_labels, photos)).join(said, "photo_id", "left")
    from_text = F.when(F.array_contains("said", F.col("label")), MENTION_WEIGHT).otherwise(0)
    odds = odds.select("photo_id", "label", chance(F.col("log_odds") + from_text).alias("chance")).cache()

    asked_for = phrases.where(F.col("origin").isin("golden", "pinned")).select(quoted).collect()
    weight = (
        F.when(F.col("label").isin(load_prompts(settings).leading_rooms), LEADING_ROOM_WEIGHT)
        .when(F.col("label").isin([row.label for row in asked_for]), CHOSEN_PHRASE_WEIGHT)
        .otherwise(1)
    )
    # A small collection gains more from one photo than a large one does. The constant keeps freaks from winning.
    sizes = odds.groupBy("label").agg((F.round(F.sum("chance")) + 30).alias("size"))
    # A room needs a look when it is in doubt; a collection also when the photo would be near its top.
    doubt = F.least(F.lit(1), (1 - F.col("chance")) * F.when(F.col("label").isin(rooms), 1).otherwise(2))
    worth = F.col("chance") * doubt * weight / F.col("size") ** 0.75
    pairs = odds.join(F.broadcast(sizes), "label", "inner")
    # In whole billionths, so that the sum does not depend on the order of the rows.
    pairs = pairs.withColumn("worth", F.rint(worth * 1e9).cast("long"))
    return pairs.groupBy("photo_id").agg(
        F.sum("worth").alias("worth"), F.max_by("label", F.struct("worth", "label")).alias("reason")
    )
