"""The first pass."""

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from roomlens_jobs.job import Job, Result
from roomlens_jobs.vision.encoding import encode, vectors_of
from roomlens_models.encoders import FIRST_PASS


def run(job: Job, photos: DataFrame, vectors: DataFrame) -> Result:
    """Embed each distinct photo once. Copies of it, and photos of earlier runs, reuse the vector."""
    is_readable = F.col("status") == "ok"
    rows, readable = photos.agg(F.count("*"), F.count_if(is_readable)).collect()[0]
    distinct = photos.where(is_readable).select("photo_id").distinct()
    pending = distinct.join(vectors_of(vectors, FIRST_PASS), "photo_id", "left_anti").cache()

    unseen = pending.count()
    this_round = min(unseen, job.settings.photos_per_commit)
    batch = pending if this_round == unseen else pending.orderBy("photo_id").limit(this_round)
    return Result(
        {"vectors": encode(job, batch, this_round, FIRST_PASS)},
        rows_in=rows,
        reused=readable - unseen,
        dropped={"quarantined": rows - readable},
        waiting=unseen - this_round,
    )
