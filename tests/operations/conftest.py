import os
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from roomlens_jobs.lake import fresh_table_folder
from roomlens_jobs.records import Draft, Release, StageRecord, TableFiles, drafts, releases


@pytest.fixture
def commit(lake):
    """`commit("embed", vectors=[...])`: put rows in the draft without Spark. Growing tables are added to."""

    def write(name, rows):
        pq.write_table(pa.Table.from_pylist(rows), file := pa.BufferOutputStream())
        lake.write(path := f"{fresh_table_folder(name)}/part-0.parquet", file.getvalue().to_pybytes())
        return TableFiles(files=[path], rows=len(rows), digest=sum(hash(str(row)) for row in rows))

    def add(stage, **rows):
        draft = drafts(lake).latest()[1] or Draft()
        tables = {name: write(name, found) for name, found in rows.items()}
        if "vectors" in tables:
            tables["vectors"] = draft.tables.get("vectors", TableFiles()) + tables["vectors"]
        counts = dict.fromkeys(("rows_in", "rows_out", "reused", "seconds", "base_release"), 0)
        record = StageRecord(
            fingerprint="", inputs={}, tables=tables, checks=[], dropped={}, started_at=datetime.now(UTC), **counts
        )
        drafts(lake).update(lambda _: Draft(stages=draft.stages | {stage: record}))

    return add


@pytest.fixture
def publish(lake, commit):
    """`publish("north/1/a", ...)`: a release of these feed/listing/photo triples. `a2` is a copy of `a`."""

    def release(*triples):
        photos = [
            {"feed": feed, "listing_id": listing, "source": f"{listing}/{photo}.jpg", "photo_id": photo}
            | {"duplicate_group": photo[0]}
            for feed, listing, photo in (triple.split("/") for triple in triples)
        ]
        listings = sorted({(photo["feed"], photo["listing_id"]) for photo in photos})
        commit("ingest", listings=[{"feed": feed, "listing_id": listing} for feed, listing in listings])
        commit("group_duplicates", photos=photos)
        commit("mine_phrases", phrases=[{"phrase": "pool", "rooms": ["pool"], "is_collection": True}])
        shown = {photo["photo_id"]: photo for photo in photos}.values()
        evidence = {"phrase": "pool", "score": 0.9, "evidence": "both", "sentence": "=A pool."}
        rows = [{**photo, **evidence, "rank": rank} for rank, photo in enumerate(shown, start=1)]
        rows = [{column: value for column, value in row.items() if column != "source"} for row in rows]
        commit("build_collections", collections=rows, phrase_thresholds=[{"phrase": "pool", "threshold": 0.5}])
        stages = drafts(lake).latest()[1].stages
        releases(lake).update(lambda _: Release(stages=stages, published_at=datetime.now(UTC)))

    return release


@pytest.fixture
def two_days_pass(lake):
    def age():
        for file in Path(lake.location).rglob("*"):
            then = file.stat().st_mtime - timedelta(days=2).total_seconds()
            os.utime(file, (then, then))

    return age
