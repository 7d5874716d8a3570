"""Spending the second look where it changes what people see."""

import math

import numpy as np
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from roomlens_jobs.job import Job, Result
from roomlens_jobs.vision.encoding import encode, network_cache
from roomlens_jobs.vision.evidence import MENTION_WEIGHT, captioned_rooms, chance, collection_phrases, with_captions
from roomlens_jobs.vision.looks import Judge, Looks
from roomlens_jobs.vision.prompts import ask_phrases, ask_rooms, load_prompts
from roomlens_jobs.vocabulary import load_rooms
from roomlens_models.encoders import SECOND_LOOK, Encoder

# Each round teaches the first pass, which then chooses the next round better.
ROUNDS = 4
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
    must_choose = budget < total
    this_round = min(math.ceil(budget / (ROUNDS if must_choose else 1)), left, job.settings.photos_per_commit)

    unseen = looks.photo_ids.join(looks.second, "photo_id", "left_anti")
    if this_round and must_choose:
        unseen = unseen.join(worth_of_a_look(looks, caption_labels, phrases, mentions), "photo_id", "left")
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


def worth_of_a_look(looks: Looks, caption_labels: DataFrame, phrases: DataFrame, mentions: DataFrame) -> DataFrame:
    """For each photo, the share of a room or collection that a look is expected to settle, summed over them."""
    settings, cache = looks.job.settings, network_cache(looks.job)
    rooms, rooms_of = list(load_rooms(settings)), collection_phrases(phrases)

    def ask(encoder: Encoder) -> Judge:
        judges = ask_rooms(encoder, cache, settings), ask_phrases(rooms_of, encoder, cache, settings)
        return lambda vectors: np.hstack([judge(vectors) for judge in judges])

    # A room and a phrase may share a name, so phrases are in quotes here.
    odds = looks.log_odds([*rooms, *(f'"{phrase}"' for phrase in rooms_of)], *looks.judges(ask))
    quoted = F.format_string('"%s"', "phrase").alias("label")
    mentioned = mentions.where("asserted").join(looks.photos, ["feed", "listing_id"], "inner")
    mentioned = mentioned.select("photo_id", quoted, F.lit(MENTION_WEIGHT).alias("from_text")).distinct()
    odds = with_captions(odds, captioned_rooms(caption_labels, looks.photos)).join(
        mentioned, ["photo_id", "label"], "left"
    )
    odds = odds.withColumn("chance", chance(F.col("log_odds") + F.coalesce("from_text", F.lit(0)))).cache()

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
    pairs = odds.join(F.broadcast(sizes), "label", "inner").withColumn("worth", worth.cast("decimal(18,9)"))
    return pairs.groupBy("photo_id").agg(
        F.sum("worth").alias("worth"), F.max_by("label", F.struct("worth", "label")).alias("reason")
    )
