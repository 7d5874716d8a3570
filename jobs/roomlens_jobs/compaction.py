"""Merging the small files that each run adds to a growing table. Other tables are written anew anyway."""

from collections.abc import Iterator

import pyarrow as pa
import pyarrow.parquet as pq

from roomlens_jobs.garbage import Swept
from roomlens_jobs.lake import TABLE_FILES, Lake, fresh_table_folder
from roomlens_jobs.plan import TABLES, WRITER
from roomlens_jobs.records import Draft, drafts

_MERGED_BYTES = 128 * 2**20


def compact(lake: Lake, *, dry_run: bool) -> Swept:
    """The draft gets the merged files, and the next release with it. The small ones then age into garbage."""
    files = size = 0
    for name, table in (drafts(lake).latest()[1] or Draft()).tables.items():
        if name in TABLES and TABLES[name].grows:
            sizes = {found["path"]: found["size"] for found in lake.objects(f"{TABLE_FILES}/{name}")}
            for batch in _batches(table.files, sizes):
                files, size = files + len(batch), size + sum(sizes[file] for file in batch)
                if not dry_run:
                    _swap(lake, name, batch, _merge(lake, name, batch))
    return Swept("small files merged", files, size)


def _batches(files: list[str], sizes: dict[str, int]) -> Iterator[list[str]]:
    batches: list[list[str]] = [[]]
    for file in (file for file in files if sizes.get(file, _MERGED_BYTES) < _MERGED_BYTES / 4):
        if sum(sizes[other] for other in batches[-1]) + sizes[file] > _MERGED_BYTES:
            batches.append([])
        batches[-1].append(file)
    return (batch for batch in batches if len(batch) > 1)


def _merge(lake: Lake, name: str, files: list[str]) -> str:
    parts = [pq.ParquetFile(pa.BufferReader(lake.read(file))).read() for file in files]
    # Spark's note of the first part's schema may call a column required that is not so in the others.
    rows = pa.concat_tables(parts, promote_options="default").replace_schema_metadata()
    pq.write_table(rows, merged := pa.BufferOutputStream(), compression=TABLES[name].codec, row_group_size=50_000)
    lake.write(path := f"{fresh_table_folder(name)}/merged.parquet", merged.getvalue().to_pybytes())
    return path


def _swap(lake: Lake, name: str, small: list[str], merged: str) -> None:
    def swapped(draft: Draft | None) -> Draft:
        assert draft
        table = draft.stages[WRITER[name].name].tables[name]
        if set(small) <= set(table.files):  # else another gc was quicker
            table.files = [*(file for file in table.files if file not in small), merged]
        return draft

    drafts(lake).update(swapped)
