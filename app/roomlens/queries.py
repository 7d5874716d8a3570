"""Asking a lake what it holds."""

from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Any

from roomlens_jobs.lake import Lake
from roomlens_jobs.plan import STAGES
from roomlens_jobs.records import Draft, StageRecord, drafts, releases
from roomlens_jobs.settings import load_settings

if TYPE_CHECKING:
    import pyarrow as pa

    from roomlens.snapshot import Snapshot


@dataclass(frozen=True)
class Status:
    lake: str
    release: int | None
    published_at: datetime | None
    table_rows: dict[str, int]  # in the live release
    stages: list[dict[str, Any]]  # the newest run of each


def sql(query: str, *, release: int | None = None, draft: bool = False, **settings: Any) -> "pa.Table":
    """Run DuckDB SQL over the live release, an older `release`, or the `draft` of the next."""
    return open_snapshot(release=release, draft=draft, **settings).stream(query).read_all()


def open_snapshot(*, release: int | None = None, draft: bool = False, **settings: Any) -> "Snapshot":
    from roomlens.snapshot import Snapshot  # `status` is quicker without DuckDB

    lake = Lake.open(load_settings(**settings).lake)
    return Snapshot.of_draft(lake) if draft else Snapshot.of_release(lake, release)


def status(**settings: Any) -> Status:
    """What is live, and how far each stage has come since."""
    return status_of(Lake.open(load_settings(**settings).lake))


def status_of(lake: Lake) -> Status:
    number, live = releases(lake).latest()
    draft, published = drafts(lake).latest()[1] or Draft(), live or Draft()
    return Status(
        lake=lake.location,
        release=number or None,
        published_at=live.published_at if live else None,
        table_rows={name: table.rows for name, table in published.tables.items()},
        stages=[_stage_row(name, draft.stages[name], published) for name in STAGES if name in draft.stages],
    )


def _stage_row(name: str, record: StageRecord, published: Draft) -> dict[str, Any]:
    is_live = published.digests(tuple(record.tables)) == record.digests and name in published.stages
    return {
        "stage": name,
        "state": "unfinished" if record.waiting else "live" if is_live else "unpublished",
        "started_at": record.started_at,
        "seconds": round(record.seconds, 1),
        "rows_in": record.rows_in,
        "rows_out": record.rows_out,
        "reused": record.reused,
        "dropped": sum(record.dropped.values()),
        "checks": len(record.checks),
    }
