from dataclasses import replace
from types import SimpleNamespace

import pytest

from roomlens_jobs.errors import FeedError
from roomlens_jobs.stages import ingest
from roomlens_jobs.tables import write_table


def feed(file, *rows):
    file.parent.mkdir(exist_ok=True)
    file.write_text("\n".join(["id,description,status", *rows]))
    return str(file)


def listings(result):
    return sorted((row.feed, row.listing_id) for row in result.tables["listings"].collect())


def test_a_named_feed_is_replaced_and_the_others_stay(job, tmp_path):
    north, south = feed(tmp_path / "north.csv", "1,a,", "2,b,", "3,c,"), feed(tmp_path / "south.csv", "1,d,")
    first = ingest.run(replace(job, feeds=(north, south, north)))
    live = SimpleNamespace(tables={name: write_table(rows, job.lake, name) for name, rows in first.tables.items()})

    feed(tmp_path / "north.csv", "1,a,", "2,b,Sold")
    told = []
    second = ingest.run(replace(job, feeds=(north,), release=live, notify=told.append))
    assert listings(second) == [("north", "1"), ("south", "1")]
    assert (second.rows_in, second.dropped) == (3, {"listing with status sold": 1})
    assert "north: left out, listing with status sold: 2" in told

    carried = ingest.run(replace(job, release=live))
    assert listings(carried) == [("north", "1"), ("north", "2"), ("north", "3"), ("south", "1")]


def test_runs_that_cannot_give_a_catalogue(job, tmp_path):
    namesakes = (feed(tmp_path / "a/homes.csv", "1,a,Sold"), feed(tmp_path / "b/homes.csv", "1,a,"))
    for feeds, cause in (((), "Name a feed"), (namesakes, "both be the feed homes"), (namesakes[:1], "off_market")):
        with pytest.raises(FeedError, match=cause):
            ingest.run(replace(job, feeds=feeds))
