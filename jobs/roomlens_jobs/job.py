"""What a stage is given, and what it gives back."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime

from pyspark.sql import DataFrame, SparkSession

from roomlens_jobs.lake import Lake
from roomlens_jobs.records import Check, Release
from roomlens_jobs.settings import Settings
from roomlens_jobs.tables import read_table


@dataclass(frozen=True)
class Job:
    spark: SparkSession
    settings: Settings
    lake: Lake
    feeds: tuple[str, ...] = ()  # as the user named them
    release: Release | None = None  # the one that was live when the stage began
    notify: Callable[[str], None] = lambda message: None  # one plain line for the person who is watching
    started_at: datetime = field(default_factory=lambda: datetime.now(UTC))  # the same in each round
    follows_release: bool = False  # since `release`, nothing has changed but the tables that the stage `follows`

    def live(self, table: str) -> DataFrame:
        """A table as the live release has it; empty before the first release."""
        return read_table(self.spark, self.lake, table, self.release.tables.get(table) if self.release else None)


@dataclass(frozen=True)
class Result:
    tables: dict[str, DataFrame]
    rows_in: int
    reused: int = 0  # rows for which earlier work stands
    dropped: dict[str, int] = field(default_factory=dict)  # by reason
    waiting: int = 0  # rows left for another round, which begins once this one is committed
    next_round: "Callable[[], Result] | None" = None  # without it, the stage is run again on the new tables
    checks: list[Check] = field(default_factory=list)  # the stage's own, beside each table's suite
    # Given a reader of its tables. True if some work failed for now, so that the next run must not skip the stage.
    unfinished: Callable[[Callable[[str], DataFrame]], bool] = lambda read: False
