"""What stands between a stage's output and a release."""

import importlib
import re
import shutil
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import unquote

import pytest
from playwright.sync_api import sync_playwright
from pyspark.sql import functions as F

import roomlens
from roomlens.history import releases
from roomlens.pipeline import run_stages
from roomlens.removal import takedown
from roomlens_expectations.audit import Outcome, name_of
from roomlens_expectations.data_docs import render_page
from roomlens_expectations.suites import SUITES
from roomlens_jobs.errors import CheckError, ConflictError, RoomlensError
from roomlens_jobs.job import Result
from roomlens_jobs.lake import Lake
from roomlens_jobs.plan import TABLES, WRITER
from roomlens_jobs.records import drafts
from roomlens_jobs.runner import Run, run_stage
from roomlens_jobs.settings import Settings


def breaking(rows, expectation):
    """The rows, changed so that the expectation fails. None if its kind is not known here."""
    kind, column = expectation.expectation_type, getattr(expectation, "column", None)
    if kind == "expect_table_row_count_to_equal" or (kind.startswith("expect_table_row") and expectation.min_value):
        return rows.limit(0)
    if kind == "expect_column_values_to_be_between":
        wrong = expectation.max_value + 1 if expectation.min_value is None else expectation.min_value - 1
    elif re.search("in_set|match_regex|lengths", kind):
        wrong = "?" * 9999
    else:
        return None
    # One row of nulls stands in where the sample has none.
    one = rows.sparkSession.range(1).select().join(rows.limit(1), F.lit(True), "left")
    return one.withColumn(column, F.lit(wrong).cast(rows.schema[column].dataType))


@pytest.mark.parametrize("name", TABLES)
def test_each_suite_can_fail_and_then_blocks_the_release(name, own_lake, spark, monkeypatch):
    stage, lake, expected = WRITER[name], Lake.open(own_lake), []
    draft = drafts(lake).latest()

    def faulty_stage(job, **_):
        tables = {table: job.live(table) for table in stage.writes}
        broken = ((breaking(tables[name], check), name_of(check)) for check in reversed(SUITES[name]))
        repeated = (tables[name].union(tables[name]), f"({', '.join(TABLES[name].key)}) is unique")
        tables[name], check = next((pair for pair in broken if pair[0] is not None), repeated)
        expected.append(f"{name}: {check}")
        return Result(tables, rows_in=sum(rows.count() for rows in tables.values()) if stage.conserves_rows else 0)

    monkeypatch.setattr(importlib.import_module(stage.module), "run", faulty_stage)
    with pytest.raises(CheckError) as failure:
        run_stages([stage.name, "publish"], Settings(lake=own_lake, operations={"override": "no use"}), force=True)
    assert expected[0] in str(failure.value)
    assert "could not run" not in str(failure.value)
    assert drafts(lake).latest() == draft
    assert roomlens.status(lake=own_lake).release == 1
    assert "Failed" in Path(unquote(str(failure.value).partition("Data Docs: file://")[2])).read_text()


def test_lost_rows_and_wrong_types_fail_too(own_lake, spark, monkeypatch):
    module = importlib.import_module(WRITER["photos"].module)
    for fault, check in (
        (lambda rows: rows.limit(59), "every row in is accounted for"),
        (lambda rows: rows.withColumn("width", F.lit("wide")), "width is string, not int"),
    ):
        monkeypatch.setattr(module, "run", lambda job, f=fault, **_: Result({"photos": f(job.live("photos"))}, 60))
        with pytest.raises(CheckError, match=check):
            roomlens.stage("group_duplicates", force=True, lake=own_lake)


def test_a_feed_that_loses_its_stock_needs_a_recorded_override(own_lake, sample_feed, spark, tmp_path):
    feed = shutil.copytree(sample_feed, tmp_path / "sample")
    for file in (feed / "listings.csv", feed / "photos.csv"):
        file.write_text(re.sub(r"(?m)^home-(0[6-9]|10),.*\n", "", file.read_text()))
    takedown(listing="home-01", lake=own_lake)
    rival = Run(Settings(lake=own_lake), Lake.open(own_lake))
    rival.catalogue = drafts(rival.lake).latest()[1].catalogue

    assert roomlens.stage("ingest", feed, lake=own_lake).dropped["taken down"] > 6
    with pytest.raises(RoomlensError, match="has not finished on the current tables"):
        roomlens.stage("publish", lake=own_lake)
    with pytest.raises(ConflictError, match="Another run has ingested"):
        run_stage("embed", rival)
    with pytest.raises(CheckError, match="sample: 54 photos became 24"):
        roomlens.run(feed, daily=True, lake=own_lake)
    assert roomlens.status(lake=own_lake).release == 1

    roomlens.stage("publish", lake=own_lake, operations={"override": "half the homes sold"})
    failed = roomlens.sql("select check_name, override from checks where not passed", lake=own_lake).to_pylist()
    assert failed == [{"check_name": "no feed has lost much of its stock", "override": "half the homes sold"}]
    live = releases(lake=own_lake)[-1]
    assert (live["release"], live["listings"], live["override"]) == (2, 4, "half the homes sold")


@pytest.mark.slow
def test_data_docs_show_text_as_text_and_call_nobody(tmp_path):
    hostile = '<img src=x onerror="document.title=1"><b>$column</b>'
    outcomes = {"listings": [Outcome("price is $ or more", False, "1 of 2 rows fail", (hostile,)), Outcome("ok", True)]}
    (file := tmp_path / "docs.html").write_text(render_page("ingest", datetime.now(UTC), outcomes))
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
        )
        page, asked = browser.new_page(), []
        page.route(re.compile("^https?:"), lambda route: (asked.append(route.request.url), route.abort()))
        page.goto(file.as_uri())
        text = page.inner_text("body")
    assert all(part in text for part in (hostile, "price is $ or more", "1 of 2 rows fail"))
    assert asked == []
