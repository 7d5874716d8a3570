"""The first pass."""

from pyspark.sql import DataFrame

from roomlens_jobs.job import Job, Result
from roomlens_jobs.vision.encoding import embed_unseen
from roomlens_models.encoders import FIRST_PASS


def run(job: Job, photos: DataFrame, vectors: DataFrame) -> Result:
    return embed_unseen(job, photos, "vectors", vectors, FIRST_PASS)
