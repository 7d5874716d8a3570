"""What the lake remembers: each stage's completion record, the draft that gathers them, and releases."""

from datetime import datetime

from pydantic import BaseModel

from roomlens_jobs.errors import RoomlensError
from roomlens_jobs.lake import Lake, Log
from roomlens_jobs.plan import WRITER


class TableFiles(BaseModel):
    files: list[str] = []
    rows: int = 0
    # The sum of the rows' hashes: the same for the same rows, in whatever order and files.
    digest: int = 0

    def __add__(self, added: "TableFiles") -> "TableFiles":
        files = self.files + added.files if added.rows or not self.files else self.files
        return TableFiles(files=files, rows=self.rows + added.rows, digest=self.digest + added.digest)


class Check(BaseModel):
    table: str
    name: str
    passed: bool
    observed: str | None = None
    sample: list[str] = []
    override: str | None = None  # why it may fail

    @property
    def blocks(self) -> bool:
        return not (self.passed or self.override)


class StageRecord(BaseModel):
    """Written only after the stage's output has passed its audit."""

    fingerprint: str | None  # of all that decided the output; None while work remains
    inputs: dict[str, int]  # the digest of each table that it read
    tables: dict[str, TableFiles]
    checks: list[Check]
    rows_in: int
    rows_out: int
    reused: int
    dropped: dict[str, int]
    waiting: int = 0
    skipped: bool = False
    started_at: datetime
    seconds: float
    base_release: int  # the release that was live when it began

    @property
    def digests(self) -> dict[str, int]:
        return {name: table.digest for name, table in self.tables.items()}

    def as_skipped(self, at: datetime) -> "StageRecord":
        reused = self.rows_in - sum(self.dropped.values())
        return self.model_copy(
            update={"skipped": True, "rows_out": 0, "reused": reused, "started_at": at, "seconds": 0.0}
        )

    def followed_by(self, later: "StageRecord") -> "StageRecord":
        """Two rounds of a stage as one record: what the first wrote is not "reused" by the second."""
        rows_out, seconds = self.rows_out + later.rows_out, self.seconds + later.seconds
        return later.model_copy(update={"rows_out": rows_out, "reused": self.reused, "seconds": seconds})


class Draft(BaseModel):
    """The newest audited output of each stage: the next release in the making."""

    stages: dict[str, StageRecord] = {}

    @property
    def tables(self) -> dict[str, TableFiles]:
        return {name: table for record in self.stages.values() for name, table in record.tables.items()}

    @property
    def catalogue(self) -> str | None:
        """Names what was ingested, by its content."""
        ingest = self.stages.get("ingest")
        return f"{sum(ingest.digests.values()) % 2**64:016x}" if ingest else None

    @property
    def content(self) -> dict[str, int]:
        """The digests of its tables, less those that only describe the run."""
        return self.digests(tuple(name for name in self.tables if not (name in WRITER and WRITER[name].publishes)))

    def digests(self, names: tuple[str, ...]) -> dict[str, int]:
        return {name: self.tables.get(name, TableFiles()).digest for name in names}


class Release(Draft):
    published_at: datetime
    restores: int | None = None  # the release that a rollback went to


def drafts(lake: Lake) -> Log[Draft]:
    return lake.log("drafts", Draft)


def releases(lake: Lake) -> Log[Release]:
    return lake.log("releases", Release)


def find_release(lake: Lake, number: int | None = None) -> tuple[int, Release]:
    """The live release, or the one with this number."""
    numbers = releases(lake).numbers()
    if not numbers:
        raise RoomlensError(f"{lake.location} has no release yet. `roomlens run FEED` publishes one.")
    if number is not None and number not in numbers:
        raise RoomlensError(f"There is no release {number}. The live one is {numbers[-1]}.")
    number = number or numbers[-1]
    return number, releases(lake).read(number)
