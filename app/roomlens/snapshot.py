"""One release, open for SQL."""

import glob
from typing import Any, Self

import duckdb
import pyarrow as pa

from roomlens_jobs.errors import RoomlensError
from roomlens_jobs.lake import Lake
from roomlens_jobs.records import Draft, TableFiles, drafts, find_release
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
        self._takedowns = current_takedowns(lake)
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
            return cursor.sql(query, params=parameters or None).to_arrow_reader(10_000)
        except duckdb.Error as error:
            raise RoomlensError(str(error)) from error

    def rows(self, query: str, **parameters: Any) -> list[dict[str, Any]]:
        return list(self.stream(query, **parameters).read_all().to_pylist())

    def add_views(self, tables: dict[str, TableFiles]) -> None:
        try:
            for name, table in tables.items():
                self._create_view(name, table)
        except duckdb.Error as error:
            raise RoomlensError(f"A table of {self.lake.location} cannot be read: {error}") from error

    def _create_view(self, name: str, table: TableFiles) -> None:
        files = [self.lake.url(file) for file in table.files]
        rows = self._database.read_parquet(files if self.lake.is_remote else [glob.escape(file) for file in files])
        for keys in self._takedowns.hidden_keys(rows.columns):
            hidden = f"taken_down.{'_'.join(keys.column_names)}"
            self._database.execute(f"create table if not exists {hidden} as from keys")
            rows = rows.join(self._database.table(hidden), ", ".join(keys.column_names), how="anti")
        rows.create_view(name)
