"""Taking rows out of the lake: to a file, or to a Spark catalog."""

import os
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from roomlens.logs import quiet
from roomlens.output import Row, write_csv
from roomlens.queries import open_snapshot
from roomlens_jobs.errors import RoomlensError
from roomlens_jobs.lake import Lake
from roomlens_jobs.settings import load_settings

_IS_COLLECTION = "select 1 from phrase_thresholds where phrase = $name"
_COLLECTION = """
    select c.*, min(p.source) as source from collections c join photos p using (feed, listing_id, photo_id)
    where phrase = $phrase group by all order by rank"""


def export(
    to: str | os.PathLike[str] | None = None,
    *,
    query: str | None = None,
    collection: str | None = None,
    catalog: str | None = None,
    release: int | None = None,
    **settings: Any,
) -> dict[str, int]:
    """Write a query or a collection to a .csv or .parquet file, or a release to a `catalog` namespace as Delta tables.

    Returns the rows written to each file or table.
    """
    if sum(choice is not None for choice in (query, collection, catalog)) != 1:
        raise RoomlensError("Say what to export, with one of --query, --collection and --catalog.")
    if catalog is not None:
        from roomlens_jobs.warehouse import export_to_catalog  # a file needs no Spark

        loaded = load_settings(**settings)
        with quiet(loaded):
            return export_to_catalog(Lake.open(loaded.lake), loaded, catalog, os.fspath(to) if to else None, release)

    file = Path(to or "").expanduser()
    if file.suffix.lower() not in (".csv", ".parquet") or not file.parent.is_dir():
        raise RoomlensError("Name a .csv or .parquet file to write, in a folder that exists.")
    snapshot = open_snapshot(release=release, **settings)
    if query is None and not snapshot.rows(_IS_COLLECTION, name=collection):
        raise RoomlensError(f"There is no collection called {collection!r}.")
    rows = snapshot.stream(_COLLECTION, phrase=collection) if query is None else snapshot.stream(query)
    # Written beside its place and then moved, so that a failure leaves an earlier export whole.
    with TemporaryDirectory(dir=file.parent) as scratch:
        partial = Path(scratch, file.name)
        count = _write_csv(rows, partial) if file.suffix.lower() == ".csv" else _write_parquet(rows, partial)
        partial.replace(file)
    return {str(file): count}


def _write_csv(rows: pa.RecordBatchReader, file: Path) -> int:
    sizes = []

    def values() -> Iterator[Row]:
        for batch in rows:
            sizes.append(len(batch))
            yield from zip(*(column.to_pylist() for column in batch.columns), strict=True)

    with file.open("w", newline="", encoding="utf-8") as output:
        write_csv(rows.schema.names, values(), output)
    return sum(sizes)


def _write_parquet(rows: pa.RecordBatchReader, file: Path) -> int:
    with pq.ParquetWriter(file, rows.schema, compression="zstd") as writer:
        for batch in rows:
            writer.write_batch(batch)
    return int(pq.read_metadata(file).num_rows)
