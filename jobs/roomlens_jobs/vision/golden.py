"""Golden labels, by photo, in two halves: one tunes thresholds and the other reports quality."""

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from roomlens_jobs.plan.declarations import TUNING_HALF


def judged_photos(golden: DataFrame, photos: DataFrame) -> DataFrame:
    """(photo_id, label, present, tunes). A photo that any listing of the reporting half has does not tune."""
    judged = golden.join(photos.where(F.col("status") == "ok"), ["feed", "source"], "inner")
    return judged.groupBy("photo_id", "label").agg(
        F.bool_or("present").alias("present"), F.bool_and(F.expr(TUNING_HALF)).alias("tunes")
    )
