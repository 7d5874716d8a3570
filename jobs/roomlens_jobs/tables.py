"""Tables as Parquet files in the lake."""

import re
from typing import Any

import pyarrow as pa
from pyspark.sql import Column, DataFrame, Observation, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import to_arrow_schema

from roomlens_jobs.lake import Lake, fresh_table_folder
from roomlens_jobs.plan import TABLES
from roomlens_jobs.records import TableFiles


def read_table(spark: SparkSession, lake: Lake, name: str, table: TableFiles | None) -> DataFrame:
    if table is None or not table.rows:
        return empty_table(spark, name)
    return spark.read.schema(TABLES[name].schema).parquet(*(_as_pattern(spark_url(lake, file)) for file in table.files))


def empty_table(spark: SparkSession, name: str) -> DataFrame:
    # Built in SQL, where the optimiser can see that it is empty and prune joins with it.
    nulls = (F.lit(None).cast(column.type).alias(column.name) for column in TABLES[name].columns)
    return spark.range(0).select(*nulls).limit(0)


def table_of(spark: SparkSession, name: str, rows: list[dict[str, Any]]) -> DataFrame:
    """A small table from rows on the driver. Through Arrow, so that no Python worker has to start."""
    schema = empty_table(spark, name).schema
    return spark.createDataFrame(pa.Table.from_pylist(rows, to_arrow_schema(schema)), schema).coalesce(1)


def write_table(frame: DataFrame, lake: Lake, name: str) -> TableFiles:
    """Write to a fresh directory. The files count for nothing until a record names them."""
    folder = fresh_table_folder(name)
    totals = Observation()
    digest = F.sum(row_hash(frame).cast("decimal(38)"))
    counted = frame.observe(totals, F.count("*").alias("rows"), digest.alias("digest"))
    counted.write.parquet(spark_url(lake, folder), compression=TABLES[name].codec)
    # Not what lies deeper: a task that was given up for lost may still be writing under `_temporary`.
    files = [path for path in lake.paths(folder) if path.startswith(f"{folder}/part-")]
    return TableFiles(files=files, rows=totals.get["rows"], digest=int(totals.get["digest"] or 0))


def row_hash(frame: DataFrame) -> Column:
    # Nulls leave a hash unchanged, so their places are hashed too.
    hashable = (F.map_entries(column) if kind.startswith("map") else F.col(column) for column, kind in frame.dtypes)
    return F.xxhash64(*hashable, *(F.isnull(column) for column in frame.columns))


def spark_url(lake: Lake, path: str) -> str:
    url = lake.url(path)
    return url.replace("s3://", "s3a://", 1) if lake.is_remote else f"file://{url}"


def _as_pattern(url: str) -> str:
    """Spark reads every path as a glob."""
    return re.sub(r"[\[\]{}*?\\]", r"\\\g<0>", url)
