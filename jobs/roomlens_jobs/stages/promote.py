"""Choosing the live room model."""

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from roomlens_jobs.job import Job, Result


def run(job: Job, models: DataFrame) -> Result:
    return Result({"live_model": models.orderBy(F.desc("trained_at")).limit(1)}, rows_in=models.count())
