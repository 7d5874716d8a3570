"""The words in which the plan is written."""

from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True)
class Column:
    name: str
    type: str  # as Spark SQL spells it
    meaning: str
    optional: bool = False


@dataclass(frozen=True)
class Table:
    name: str
    meaning: str
    key: tuple[str, ...]
    columns: tuple[Column, ...]
    # Another table's name, and the columns whose values must be found in it under the same names.
    references: dict[str, tuple[str, ...]] = field(default_factory=dict)
    # A growing table keeps work that is dear to redo: its stage returns only the rows to add.
    grows: bool = False

    @property
    def codec(self) -> str:
        """Vectors hardly shrink, and zstd would only make them slower to read."""
        return "snappy" if any(column.name == "vector" for column in self.columns) else "zstd"

    @property
    def schema(self) -> str:
        return ", ".join(f"`{column.name}` {column.type}" for column in self.columns)


@dataclass(frozen=True)
class Stage:
    """A step of the pipeline. It is skipped while its code and all that is declared here stay the same."""

    name: str
    meaning: str
    reads: tuple[str, ...]
    writes: tuple[str, ...]
    settings: tuple[str, ...] = ()  # the fields of `Settings` that change its output
    vocabularies: tuple[str, ...] = ()  # the vocabulary files that it loads
    decisions: tuple[str, ...] = ()  # the logs in the lake where people's decisions are kept
    follows: tuple[str, ...] = ()  # while only these inputs change, it redoes only the rows that they touch
    cadence: Literal["daily", "weekly"] = "daily"
    reads_feeds: bool = False  # its input is outside the lake, so it is never skipped
    conserves_rows: bool = False  # audited: rows in = written + reused + dropped + waiting
    publishes: bool = False  # once it is recorded, the draft becomes the live release

    @property
    def always_runs(self) -> bool:
        return self.reads_feeds or self.publishes

    @property
    def inputs(self) -> tuple[str, ...]:
        """What it reads, less its own earlier output."""
        return tuple(table for table in self.reads if table not in self.writes)

    @property
    def module(self) -> str:
        """Holds `run(job, **tables) -> Result`, which gets a DataFrame for each name in `reads`."""
        return f"roomlens_jobs.stages.{self.name}"


FEED = Column("feed", "string", "The feed's name: its folder, or its file without the extension")
LISTING_ID = Column("listing_id", "string", "The listing's id within its feed")
SOURCE = Column("source", "string", "The photo's path or URL, as the feed gives it")
PHOTO_ID = Column("photo_id", "string", "Hash of the photo's bytes")
LISTING = ["feed", "listing_id"]

# Which listings' golden labels choose thresholds; the others report quality. Spark SQL and DuckDB read it alike.
TUNING_HALF = "md5(feed || '/' || listing_id) < '8'"
