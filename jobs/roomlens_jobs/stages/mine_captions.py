"""Turn captions and room tags into weak room labels."""

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from roomlens_jobs.job import Job, Result
from roomlens_jobs.text.captions import CaptionRules, with_caption_rooms
from roomlens_jobs.text.room_names import RoomNames
from roomlens_jobs.text.words import Language
from roomlens_jobs.vocabulary import load_vocabulary


def run(job: Job, photo_refs: DataFrame) -> Result:
    language = load_vocabulary("language", Language, job.settings)
    rules = load_vocabulary("captions", CaptionRules, job.settings)
    described = photo_refs.withColumn("caption", F.coalesce("caption", "room_tag")).where(F.col("caption").isNotNull())
    read = with_caption_rooms(described, rules, RoomNames.load(language, job.settings), language)
    outcomes = read.groupBy("rule", (F.size("rooms") > 0).alias("labelled")).count().collect()
    labels = read.select("feed", "listing_id", "source", F.explode("rooms").alias("room"), "rule")
    return Result(
        {"caption_labels": labels},
        rows_in=sum(row["count"] for row in outcomes),
        dropped={row.rule: row["count"] for row in outcomes if not row.labelled},
    )
