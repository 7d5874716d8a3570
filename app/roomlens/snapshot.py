"""One release, open for SQL."""

import glob
from typing import Any, Self

import duckdb
import pyarrow as pa

from roomlens_jobs.errors import RoomlensError
from roomlens_jobs.lake import Lake
from roomlens_jobs.records import Draft, drafts, releases


class Snapshot:
    """The pointer is resolved once, here, so that no query mixes two releases."""

    def __init__(self, lake: Lake, manifest: Draft, number: int | None = None) -> None:
        self.lake, self.manifest, self.number = lake, manifest, number
        self._database = duckdb.connect(config={"autoinstall_known_extensions": False})
        for name, table in manifest.tables.items():
            self._database.read_parquet([glob.escape(lake.url(file)) for file in table.files]).create_view(name)

    @classmethod
    def of_release(cls, lake: Lake, number: int | None = None) -> Self:
        """The live release, or the one with this number."""
        numbers = releases(lake).numbers()
        if not numbers:
            raise RoomlensError(f"{lake.location} has no release yet. `roomlens run FEED` publishes one.")
        if number is not None and number not in numbers:
            raise RoomlensError(f"There is no release {number}. The live one is {numbers[-1]}.")
        number = number or numbers[-1]
        return cls(lake, releases(lake).read(number), number)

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
