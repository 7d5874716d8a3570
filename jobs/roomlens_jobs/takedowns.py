"""What must never be served. The list lies outside every release, so no rollback or later run undoes it."""

from collections.abc import Callable, Collection, Iterator
from datetime import datetime
from typing import TYPE_CHECKING

from pydantic import BaseModel

from roomlens_jobs.lake import Lake, Log

if TYPE_CHECKING:
    import pyarrow as pa
    from pyspark.sql import DataFrame


class Takedown(BaseModel):
    """A listing with the photos that only it shows, or a photo with its copies."""

    feed: str | None = None
    listing_id: str | None = None
    photo_id: str | None = None
    reason: str | None = None
    at: datetime
    photo_ids: list[str]
    sources: list[tuple[str, str]]  # the feed and source of each of those photos


class Takedowns(BaseModel):
    entries: list[Takedown] = []

    def hidden_keys(self, columns: Collection[str]) -> Iterator["pa.Table"]:
        """For a table with these columns: keys that no row may match."""
        import pyarrow as pa

        hidden: dict[tuple[str, ...], list[tuple[str | None, ...]]] = {
            ("feed", "listing_id"): [(entry.feed, entry.listing_id) for entry in self.entries if entry.listing_id],
            ("feed", "source"): [source for entry in self.entries for source in entry.sources],
            ("photo_id",): [(photo_id,) for entry in self.entries for photo_id in entry.photo_ids],
        }
        for key, rows in hidden.items():
            if rows and set(key) <= set(columns):
                yield pa.table(dict(zip(key, zip(*rows, strict=True), strict=True)))

    def removed_from(self, table: "DataFrame") -> "DataFrame":
        kept = table
        for keys in self.hidden_keys(table.columns):
            kept = kept.join(table.sparkSession.createDataFrame(keys).hint("broadcast"), keys.column_names, "left_anti")
        return kept.select(table.columns)


def takedown_log(lake: Lake) -> Log[Takedowns]:
    return lake.log("takedowns", Takedowns)


def current_takedowns(lake: Lake) -> Takedowns:
    return takedown_log(lake).latest()[1] or Takedowns()


def change_takedowns(lake: Lake, change: Callable[[list[Takedown]], list[Takedown]]) -> None:
    takedown_log(lake).update(lambda latest: Takedowns(entries=change(latest.entries if latest else [])))
