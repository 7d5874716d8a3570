"""A feed's rows in a scratch DuckDB file, where they are matched with each other without having to fit in memory."""

from collections import Counter
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

from roomlens_jobs.feeds.addresses import MISSING
from roomlens_jobs.feeds.report import Report
from roomlens_jobs.feeds.values import squeezed
from roomlens_jobs.settings.catalogue import FeedSettings

TABLES = ("listings", "photo_refs", "golden_labels")

_BATCH_ROWS = 20_000
_BATCH_CHARACTERS = 32 * 2**20


def _schema(texts: str, **others: pa.DataType) -> pa.Schema:
    return pa.schema({"row": pa.int64(), **dict.fromkeys(texts.split(), pa.string()), **others})


_ENTRIES = {
    "listing_rows": _schema(
        "listing_id status title description location extra modified",
        price=pa.float64(),
        bedrooms=pa.float64(),
        bathrooms=pa.float64(),
    ),
    "photo_rows": _schema(
        "listing_id source caption room_tag uri stamp error modified sort_name",
        position=pa.float64(),
        other_ids=pa.list_(pa.string()),
    ),
    "golden_rows": _schema("source task label", present=pa.bool_()),
    "s3_objects": _schema("uri stamp"),
}


class Ledger:
    def __init__(self, scratch: Path) -> None:
        self.entered: Counter[str] = Counter()
        self._waiting: dict[str, list[dict[str, Any]]] = {name: [] for name in _ENTRIES}
        self._characters = 0
        self._database = duckdb.connect(
            scratch / "ledger.duckdb", config={"memory_limit": "2GB", "threads": 4, "preserve_insertion_order": False}
        )
        self._database.execute("set enable_progress_bar = false")
        for name, schema in _ENTRIES.items():
            self._database.from_arrow(schema.empty_table()).create(name)

    def close(self) -> None:
        self._database.close()

    def add(self, entry: str, **row: Any) -> None:
        self.entered[entry] += 1
        row["row"] = self.entered[entry]
        self._waiting[entry].append(row)
        self._characters += len(row.get("description") or "") + len(row.get("extra") or "")
        if len(self._waiting[entry]) >= _BATCH_ROWS or self._characters > _BATCH_CHARACTERS:
            self._flush()

    def reconcile(self, feed: str, has_listings: bool, settings: FeedSettings, report: Report) -> None:
        """Decide which rows stay, and report the others."""
        self._flush()
        variables = {
            "feed": feed,
            "has_listings": has_listings,
            "off_market": [squeezed(status) for status in settings.off_market],
            "max_photos": settings.max_photos_per_listing,
            "missing": MISSING,
        }
        for name, value in variables.items():
            self._database.execute(f"set variable {name} = ?", [value])
        self._database.execute(Path(__file__).with_name("reconcile.sql").read_text("utf-8"))
        [(entered,)] = self._database.sql("from rows_in").fetchall()
        report.rows_in += entered
        for reason, example, rows in self._database.sql("from dropped").fetchall():
            report.drop(reason, example, rows)

    def write(self, table: str, file: Path) -> int:
        self._database.sql(f"from {table}").write_parquet(
            str(file), row_group_size=_BATCH_ROWS
        )  # a task reads whole groups
        return int(pq.read_metadata(file).num_rows)

    def _flush(self) -> None:
        for name, rows in self._waiting.items():
            if rows:
                self._database.from_arrow(pa.Table.from_pylist(rows, _ENTRIES[name])).insert_into(name)
                rows.clear()
        self._characters = 0
