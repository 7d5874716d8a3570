"""The `photo_files` table, which only grows."""

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

FILE = ["uri", "stamp"]


def latest_readings(photo_files: DataFrame) -> DataFrame:
    findings = F.struct(*(column for column in photo_files.columns if column not in FILE))
    return photo_files.groupBy(FILE).agg(F.max_by(findings, "read_at").alias("latest")).select(*FILE, "latest.*")
