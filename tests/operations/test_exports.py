import csv
import json
import os
import subprocess
import sys
from pathlib import Path

import pyarrow.parquet as pq
import pytest

import roomlens
from roomlens.exports import export
from roomlens.removal import takedown
from roomlens_jobs.errors import RoomlensError


def test_a_collection_as_csv_keeps_text_as_text(lake, publish, tmp_path):
    publish("north/1/a", "north/2/b")
    file = tmp_path / "pool.csv"
    assert export(file, collection="pool", lake=lake.location) == {str(file): 2}
    rows = csv.DictReader(file.read_text().splitlines())
    assert [(row["source"], row["sentence"]) for row in rows] == [("1/a.jpg", "'=A pool."), ("2/b.jpg", "'=A pool.")]


def test_a_failed_export_leaves_the_earlier_one(lake, publish, tmp_path):
    publish("north/1/a")
    export(file := tmp_path / "rows.parquet", query="select sentence from collections", lake=lake.location)
    for request, cause in (({"query": "from nowhere"}, "nowhere"), ({"collection": "moat"}, "moat"), ({}, "Say what")):
        with pytest.raises(RoomlensError, match=cause):
            export(file, lake=lake.location, **request)
    assert pq.read_table(file).to_pylist() == [{"sentence": "=A pool."}]


@pytest.mark.slow
def test_a_release_as_delta_tables(own_lake, tmp_path):
    takedown(listing="home-01", lake=own_lake)
    # Its own process, since a JVM takes jars only as it starts.
    command = [sys.executable, "-m", "roomlens", "export", "warehouse", "--catalog", "homes", "--lake", own_lake]
    small = {"spark.databricks.delta.snapshotPartitions": 1, "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1"}
    subprocess.run(command, cwd=tmp_path, env=os.environ | {"ROOMLENS_SPARK": json.dumps(small)}, check=True)

    folder = Path(tmp_path, "warehouse", "listings")
    actions = map(json.loads, (folder / "_delta_log" / f"{0:020}.json").read_text().splitlines())
    exported = pq.read_table([folder / action["add"]["path"] for action in actions if "add" in action])
    served = roomlens.sql("from listings order by listing_id", lake=own_lake)
    assert exported.sort_by("listing_id").to_pylist() == served.to_pylist()
    assert len(served) == 9
