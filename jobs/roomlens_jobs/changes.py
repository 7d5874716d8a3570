"""Redoing only what has changed since the live release."""

from dataclasses import dataclass
from functools import reduce
from typing import Self

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from roomlens_jobs.job import Job, Result
from roomlens_jobs.tables import empty_table, row_hash

# Stale keys are broadcast, so that the large tables are only scanned. With more of them, all is redone.
_MOST_STALE = 1_000_000


def changed(now: DataFrame, before: DataFrame, *columns: str) -> DataFrame:
    """These columns of each row that only one of the tables has. Neither may repeat a row."""
    both = now.unionByName(before.select(now.columns))
    return both.groupBy(*columns, row_hash(both)).count().where("count = 1").select(*columns)


@dataclass(frozen=True)
class Stale:
    """The keys for which the live release's results no longer hold. None stands for every key."""

    job: Job
    keys: DataFrame | None

    @classmethod
    def of(cls, job: Job, *parts: DataFrame) -> Self:
        if not job.follows_release:
            return cls(job, None)
        # A cache would keep the plan behind the keys, and Spark would go through it again at each use.
        keys = reduce(DataFrame.unionByName, parts).distinct().localCheckpoint()
        return cls(job, F.broadcast(keys) if keys.count() <= _MOST_STALE else None)

    def to_redo(self, rows: DataFrame) -> DataFrame:
        return rows if self.keys is None else rows.join(self.keys, self.keys.columns, "left_semi")

    def standing(self, table: str) -> DataFrame:
        """The rows of the live table that still hold."""
        if self.keys is None:
            return empty_table(self.job.spark, table)
        return self.job.live(table).join(self.keys, self.keys.columns, "left_anti")

    def result(self, rows_in: DataFrame, **redone: DataFrame) -> Result:
        """Each table's redone rows, with those that stand."""
        tables = {}
        for name, rows in redone.items():
            standing = self.standing(name)
            tables[name] = standing.unionByName(rows.select(standing.columns))
        return Result(tables, rows_in=rows_in.count(), reused=self.reused(rows_in))

    def reused(self, rows: DataFrame) -> int:
        return 0 if self.keys is None else rows.join(self.keys, self.keys.columns, "left_anti").count()
