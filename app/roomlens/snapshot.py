"""One release, open for SQL."""

import glob
from collections.abc import Iterator
from threading import RLock
from typing import Any, Self

import duckdb
import pyarrow as pa

from roomlens_jobs.errors import RoomlensError
from roomlens_jobs.lake import Lake
from roomlens_jobs.records import Draft, TableFiles, drafts, find_release
from roomlens_jobs.reviews import current_marks
from roomlens_jobs.takedowns import current_takedowns


class Snapshot:
    """The pointer is resolved once, here, so that no query mixes two releases. No view shows what is taken down."""

    def __init__(self, lake: Lake, manifest: Draft, number: int | None = None) -> None:
        self.lake, self.manifest, self.number = lake, manifest, number
        self._database = duckdb.connect(config={"autoinstall_known_extensions": False})
        if lake.is_remote:
            from obstore.fsspec import FsspecStore  # DuckDB's own S3 reader is a download

            self._database.register_filesystem(FsspecStore("s3"))
        self._database.execute("create schema taken_down")
        self._database.execute("create schema held")
        self._takedowns, self._holding = current_takedowns(lake), RLock()
        self._held: set[str] = set()
        self.add_views(manifest.tables)

    @classmethod
    def of_release(cls, lake: Lake, number: int | None = None) -> Self:
        """The live release, or the one with this number."""
        number, release = find_release(lake, number)
        return cls(lake, release, number)

    @classmethod
    def of_draft(cls, lake: Lake) -> Self:
        """The newest audited output of each stage, published or not."""
        return cls(lake, drafts(lake).latest()[1] or Draft())

    def stream(self, query: str, **parameters: Any) -> pa.RecordBatchReader:
        """Safe to call from several threads. Values go in as `$name` parameters, never as part of the query."""
        try:
            cursor = self._database.cursor()
            cursor.execute("set TimeZone = 'UTC'")
            rows = cursor.sql(query, params=parameters or None)
            if rows is None:  # a statement, such as `copy`
                return pa.table({}).to_reader()
            batches = rows.to_arrow_reader(10_000)
        except duckdb.Error as error:
            raise RoomlensError(str(error)) from error

        def read() -> Iterator[pa.RecordBatch]:
            try:
                yield from batches
            except (duckdb.Error, OSError) as error:  # a later row may fail where the first did not
                raise RoomlensError(str(error)) from error
            finally:
                cursor.close()

        return pa.RecordBatchReader.from_batches(batches.schema, read())

    def rows(self, query: str, **parameters: Any) -> list[dict[str, Any]]:
        return list(self.stream(query, **parameters).read_all().to_pylist())

    def held(self, name: str, query: str, **parameters: Any) -> str:
        """The name of a table in memory with the query's rows, which is made on first use."""
        if name not in self._held:
            with self._holding:
                self.rows(f"create table if not exists held.{name} as {query}", **parameters)
                self._held.add(name)
        return f"held.{name}"

    def add_views(self, tables: dict[str, TableFiles]) -> None:
        try:
            for name, table in tables.items():
                self._create_view(name, table)
        except duckdb.Error as error:
            raise RoomlensError(f"A table of {self.lake.location} cannot be read: {error}") from error

    def _create_view(self, name: str, table: TableFiles) -> None:
        files = [self.lake.url(file) for file in table.files]
        rows = self._database.read_parquet(files if self.lake.is_remote else [glob.escape(file) for file in files])
        for keys in (*self._takedowns.hidden_keys(rows.columns), *self._marked_wrong(name)):
            hidden = f"taken_down.{'_'.join(keys.column_names)}"
            self._database.execute(f"create table if not exists {hidden} as from keys")
            rows = rows.join(self._database.table(hidden), ", ".join(keys.column_names), how="anti")
        rows.create_view(name)

    def _marked_wrong(self, table: str) -> Iterator[pa.Table]:
        """A review takes effect at once, without waiting for the next run."""
        marks = current_marks(self.lake) if table == "collections" else []
        if wrong := [mark for mark in marks if mark.task == "feature" and not mark.present]:
            yield pa.table({"phrase": [mark.label for mark in wrong], "photo_id": [mark.photo_id for mark in wrong]})
