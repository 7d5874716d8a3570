"""Read the named feeds. Feeds that are not named stay as the live release has them."""

from collections import Counter
from functools import reduce
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from roomlens_jobs.errors import FeedError
from roomlens_jobs.feeds.layout import Feed
from roomlens_jobs.feeds.ledger import TABLES
from roomlens_jobs.feeds.reader import find_feed, read_feed
from roomlens_jobs.job import Job, Result
from roomlens_jobs.lake import STAGING
from roomlens_jobs.records import TableFiles
from roomlens_jobs.reviews import Mark, current_marks
from roomlens_jobs.tables import read_table, table_of
from roomlens_jobs.takedowns import current_takedowns


def run(job: Job) -> Result:
    feeds = _distinct_feeds(job.feeds)
    carried = {table: job.live(table).where(~F.col("feed").isin(*feeds)) for table in TABLES}
    carried_rows = _count(carried) if job.release else 0
    if not feeds and not carried_rows:
        raise FeedError("Name a feed: this lake has none yet.")

    staged: dict[str, list[str]] = {table: [] for table in TABLES}
    rows: Counter[str] = Counter()
    dropped: Counter[str] = Counter()
    rows_in = carried_rows
    for feed in feeds.values():
        with TemporaryDirectory(prefix="roomlens-") as scratch:
            read = read_feed(feed, job.settings, Path(scratch))
            for table, file in read.files.items():
                staged[table].append(path := f"{STAGING}/{uuid4().hex}/{file.name}")
                job.lake.store.put(path, file)
        for line in (f"{read.rows['listings']:,} listings, {read.rows['photo_refs']:,} photos", *read.report.lines()):
            job.notify(f"{feed.name}: {line}")
        rows.update(read.rows)
        dropped.update(read.report.dropped)
        rows_in += read.report.rows_in
    if not rows["listings"] and not carried_rows:
        raise FeedError(
            f"Every listing in {', '.join(job.feeds)} is off the market. To keep them, set feeds.off_market."
        )

    tables = {
        table: read_table(job.spark, job.lake, table, TableFiles(files=files, rows=rows[table], digest=0))
        for table, files in staged.items()
    }
    if carried_rows:
        tables = {table: fresh.unionByName(carried[table]) for table, fresh in tables.items()}
    if (takedowns := current_takedowns(job.lake)).entries:
        tables = {name: takedowns.removed_from(table) for name, table in tables.items()}
        # A golden label names no listing, so it goes when its photo does.
        tables["golden_labels"] = tables["golden_labels"].join(tables["photo_refs"], ["feed", "source"], "left_semi")
        dropped["taken down"] = rows.total() + carried_rows - _count(tables)
    if marks := current_marks(job.lake):
        unmarked = tables["golden_labels"].count()
        tables["golden_labels"] = with_marks(job, tables["golden_labels"], tables["photo_refs"], marks)
        rows_in += len(marks)
        dropped["judged twice, or photo gone"] = unmarked + len(marks) - tables["golden_labels"].count()
    return Result(tables, rows_in=rows_in, dropped=dict(dropped))


def with_marks(job: Job, golden_labels: DataFrame, photo_refs: DataFrame, marks: list[Mark]) -> DataFrame:
    """Where a review and a golden file judge the same thing, the review stands."""
    marked = table_of(job.spark, "golden_labels", [mark.model_dump() | {"reviewed": True} for mark in marks])
    others = golden_labels.join(marked, ["feed", "source", "task", "label"], "left_anti")
    return others.unionByName(marked.join(photo_refs, ["feed", "source"], "left_semi"))


def _count(tables: dict[str, DataFrame]) -> int:
    return reduce(DataFrame.union, (rows.select("feed") for rows in tables.values())).count()


def _distinct_feeds(locations: tuple[str, ...]) -> dict[str, Feed]:
    feeds: dict[str, Feed] = {}
    for feed in map(find_feed, locations):
        if (other := feeds.setdefault(feed.name, feed)) != feed:
            raise FeedError(f"{other.address} and {feed.address} would both be the feed {feed.name}. Rename one.")
    return feeds
