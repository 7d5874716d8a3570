"""The steps of `words`, as Spark expressions."""

from collections.abc import Iterable
from functools import reduce
from typing import Any

import pyarrow as pa
from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import to_arrow_schema
from pyspark.sql.types import StructType

from roomlens_jobs.text.words import ACCENTED, TO_PLAIN, TO_SINGULAR, UNACCENTED, Language


def plain(text: Column) -> Column:
    return F.trim(rewritten(F.translate(F.lower(text), ACCENTED, UNACCENTED), TO_PLAIN))


def standard(text: Column, language: Language) -> Column:
    words = F.split(rewritten(plain(text), TO_SINGULAR), " ")
    # Spark scans a map from its start, so most words are spared that by a test that it can hash.
    wrong, right = list(language.corrections), lookup(language.corrections)
    corrected = F.transform(words, lambda word: F.when(word.isin(wrong), right[word]).otherwise(word))
    return F.array_join(corrected, " ")


def rewritten(text: Column, steps: Iterable[tuple[str, str]]) -> Column:
    return reduce(lambda so_far, step: F.regexp_replace(so_far, *step), steps, text)


def lookup(entries: dict[str, str]) -> Column:
    """A map of plain text to text, as one literal: a literal for each entry takes a call to the JVM apiece."""
    return F.str_to_map(F.lit(";".join(f"{key}={value}" for key, value in entries.items())), F.lit(";"), F.lit("="))


def small_table(spark: SparkSession, rows: list[dict[str, Any]], schema: str) -> DataFrame:
    """Sent through Arrow, which needs no Python worker."""
    struct = StructType.fromDDL(schema)
    assert isinstance(struct, StructType)
    return spark.createDataFrame(pa.Table.from_pylist(rows, to_arrow_schema(struct)))


def spread(texts: DataFrame) -> DataFrame:
    """Spark divides work by bytes, and a few megabytes of text are minutes of patterns."""
    return texts.repartition(2 * texts.sparkSession.sparkContext.defaultParallelism)


def with_steps(frame: DataFrame, **steps: Column) -> DataFrame:
    """Add columns in turn, each computed once: Spark would copy a plain one into every filter that uses it."""
    for name, step in steps.items():
        frame = frame.select("*", F.explode_outer(F.array(step)).alias(name))
    return frame
