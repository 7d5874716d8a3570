"""Finding and removing what nothing needs. Only the folders named here are ever touched."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from roomlens_jobs.lake import DATA_DOCS, INDEXES, STAGING, TABLE_FILES, Lake, shard_path
from roomlens_jobs.records import Draft, drafts, releases
from roomlens_jobs.releasing import previous_release
from roomlens_jobs.reviews import review_log
from roomlens_jobs.settings.operations import OperationSettings
from roomlens_jobs.takedowns import takedown_log

if TYPE_CHECKING:
    from obstore import ObjectMeta


@dataclass(frozen=True)
class Swept:
    what: str
    files: int
    bytes: int


def collect_garbage(lake: Lake, settings: OperationSettings, *, dry_run: bool) -> list[Swept]:
    """A running job needs what it has just written, and what was current when it began. The grace covers both."""
    cutoff = datetime.now(UTC) - timedelta(hours=settings.grace_hours)
    gone: set[str] = set()

    def sweep(what: str, objects: list["ObjectMeta"]) -> Swept:
        gone.update(paths := [found["path"] for found in objects])
        if not dry_run:
            lake.delete(paths)
        return Swept(what, len(objects), sum(found["size"] for found in objects))

    def older_than(moment: datetime, folder: str) -> list["ObjectMeta"]:
        return [found for found in lake.objects(folder) if found["last_modified"] < moment]

    published = releases(lake)
    numbers = published.numbers()
    kept = {*numbers[-settings.keep_releases :], previous_release(lake) if numbers else None}
    kept_paths = {published.path(number) for number in kept if number}
    # Manifests go first, so that a crash here leaves no release without its files.
    swept = [
        sweep(
            "old releases", [old for old in _replaced(lake, published.name, cutoff) if old["path"] not in kept_paths]
        ),
        sweep("old drafts", list(_replaced(lake, drafts(lake).name, cutoff))),
        sweep("old takedown lists", list(_replaced(lake, takedown_log(lake).name, cutoff))),
        sweep("old review lists", list(_replaced(lake, review_log(lake).name, cutoff))),
    ]
    candidates, shards = older_than(cutoff, TABLE_FILES), older_than(cutoff, INDEXES)
    manifests: list[Draft] = [
        log.read(number)
        for log in (published, drafts(lake))
        for number in log.numbers()
        if log.path(number) not in gone
    ]
    needed = {file for manifest in manifests for table in manifest.tables.values() for file in table.files}
    indexed = _shards_named(lake, {file for file in needed if file.startswith(f"{TABLE_FILES}/search_index/")})
    began = (record.started_at for manifest in manifests for record in manifest.stages.values())
    return [
        *swept,
        sweep("unused table files", _unused(candidates, needed)),
        sweep("unused index shards", [shard for shard in shards if shard["path"] not in indexed]),
        sweep("staged feeds", older_than(cutoff, STAGING)),
        sweep("old Data Docs", older_than(min([cutoff, *began]), DATA_DOCS)),
    ]


def _replaced(lake: Lake, log: str, cutoff: datetime) -> Iterator["ObjectMeta"]:
    """The entries that had stopped being the latest by `cutoff`."""
    return (entry for entry, successor in pairwise(lake.objects(log)) if successor["last_modified"] < cutoff)


def _shards_named(lake: Lake, files: set[str]) -> set[str]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    columns = (pq.ParquetFile(pa.BufferReader(lake.read(file))).read(["shard"])[0] for file in files)
    return {shard_path(shard) for column in columns for shard in column.unique().to_pylist()}


def _unused(objects: list["ObjectMeta"], needed: set[str]) -> list["ObjectMeta"]:
    """Spark's checksums and markers stay for as long as any file beside them does."""
    folders = {PurePosixPath(file).parent for file in needed}

    def is_used(path: str) -> bool:
        return path in needed if path.endswith(".parquet") else PurePosixPath(path).parent in folders

    return [found for found in objects if not is_used(found["path"])]
