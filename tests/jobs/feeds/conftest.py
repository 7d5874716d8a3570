import json
from types import SimpleNamespace

import pyarrow.parquet as pq
import pytest

from roomlens_jobs.feeds.reader import find_feed, read_feed
from roomlens_jobs.settings import Settings


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    """`folder({"listings.csv": "..."})`: a new feed with these files. Lists and dicts are written as JSON."""

    def write(files):
        root = tmp_path_factory.mktemp("feed")
        for name, content in files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            content = json.dumps(content) if isinstance(content, list | dict) else content
            (root / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return root

    return write


@pytest.fixture(scope="session")
def read(tmp_path_factory, folder):
    """`read(location or files, **feed_settings)`: what the reader makes of a feed, which must account for each row."""

    def run(feed, **settings):
        location = folder(feed) if isinstance(feed, dict) else feed
        found = read_feed(find_feed(str(location)), Settings(feeds=settings), tmp_path_factory.mktemp("scratch"))
        assert found.report.rows_in == sum(found.rows.values()) + found.report.dropped.total()
        rows = {table: pq.read_table(file).drop(["feed"]).to_pylist() for table, file in found.files.items()}
        return SimpleNamespace(
            listings={row["listing_id"]: row for row in rows["listings"]},
            photos=sorted(rows["photo_refs"], key=lambda row: (row["listing_id"], row["position"])),
            golden=sorted(tuple(row.values())[:4] for row in rows["golden_labels"]),
            dropped=dict(found.report.dropped),
            told="\n".join(found.report.lines()),
        )

    return run
