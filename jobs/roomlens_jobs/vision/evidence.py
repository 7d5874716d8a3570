"""What captions and descriptions add to the odds that a photo shows something."""

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from roomlens_jobs.plan import TABLES

# In log-odds. A caption does not outweigh a second look that plainly disagrees, which weeds out the wrong ones.
CAPTION_WEIGHT = 2.0
MENTION_WEIGHT = 1.0
_SUREST = 25.0


def chance(log_odds: Column) -> Column:
    return 1 / (1 + F.exp(-log_odds))


def log_odds_of(score: str) -> Column:
    """Undoes `chance`."""
    return rounded(F.log(F.col(score) / (1 - F.col(score))))


def rounded(log_odds: Column) -> Column:
    """Two decimals, and no more than a chance can give back. Spark's `round` is many times slower."""
    return F.rint(F.least(log_odds, F.lit(_SUREST)) * 100) / 100


def captioned_rooms(caption_labels: DataFrame, photos: DataFrame) -> DataFrame:
    """(photo_id, label) for each room that some caption or tag gives a photo."""
    labelled = caption_labels.join(photos.where(F.col("status") == "ok"), list(TABLES["photos"].key), "inner")
    return labelled.select("photo_id", F.col("room").alias("label")).distinct()


def with_captions(room_odds: DataFrame, captioned: DataFrame) -> DataFrame:
    marked = room_odds.join(captioned.withColumn("captioned", F.lit(True)), ["photo_id", "label"], "left")
    marked = marked.fillna(False, "captioned")
    return marked.withColumn("log_odds", rounded(F.col("log_odds") + F.col("captioned").cast("int") * CAPTION_WEIGHT))


def collection_phrases(phrases: DataFrame) -> dict[str, list[str]]:
    """Each phrase that gets a collection, with its rooms."""
    return dict(sorted(phrases.where("is_collection").select("phrase", "rooms").collect()))
