"""Tables as Parquet files in the lake."""

import re
from uuid import uuid4

from pyspark.sql import DataFrame, Observation, SparkSession
from pyspark.sql import functions as F

from roomlens_jobs.lake import Lake
from roomlens_jobs.plan import TABLES
from roomlens_jobs.records import TableFiles


def read_table(spark: SparkSession, lake: Lake, name: str, table: TableFiles | None) -> DataFrame:
    if table is None or not table.rows:
        return empty_table(spark, name)
    return spark.read.schema(TABLES[name].schema).parquet(*(_as_pattern(spark_url(lake, file)) for file in table.files))


def empty_table(spark: SparkSession, name: str) -> DataFrame:
    # Built in SQL, where the optimiser can see that it is empty and prune joins with it.
    return spark.range(0).select(*(F.lit(None).cast(c.type).alias(c.name) for c in TABLES[name].columns)).limit(0)


def write_table(frame: DataFrame, lake: Lake, name: str) -> TableFiles:
    """Write to a fresh directory. The files count for nothing until a record names them."""
    folder = f"tables/{name}/{uuid4().hex}"
    totals = Observation()
    # Nulls leave a hash unchanged, so their places are hashed too.
    row_hash = F.xxhash64(*frame.columns, *(F.isnull(column) for column in frame.columns))
    counted = frame.observe(totals, F.count("*").alias("rows"), F.sum(row_hash.cast("decimal(38)")).alias("digest"))
    counted.write.parquet(spark_url(lake, folder))
    files = [path for path in lake.paths(folder) if path.endswith(".parquet")]
    return TableFiles(files=files, rows=totals.get["rows"], digest=int(totals.get["digest"] or 0))


def spark_url(lake: Lake, path: str) -> str:
    url = lake.url(path)
    return url.replace("s3://", "s3a://", 1) if lake.is_remote else f"file://{url}"


def _as_pattern(url: str) -> str:
    """Spark reads every path as a glob."""
    return re.sub(r"[\[\]{}*?\\]", r"\\\g<0>", url)
