import pytest

import roomlens
from roomlens.history import compare_releases, gc, releases, rollback
from roomlens_jobs.errors import RoomlensError
from roomlens_jobs.records import drafts


def photos(lake, **options):
    return "".join(roomlens.sql("select photo_id from photos order by 1", lake=lake.location, **options)[0].to_pylist())


def test_rollback_skips_releases_with_the_same_content_and_goes_on_back(lake, publish):
    for photo in "abcc":
        publish(f"north/1/{photo}")
    assert (rollback(lake=lake.location), photos(lake)) == (5, "b")
    assert (rollback(lake=lake.location), photos(lake)) == (6, "a")
    with pytest.raises(RoomlensError, match="No earlier release differs"):
        rollback(lake=lake.location)
    with pytest.raises(RoomlensError, match="no release 9"):
        rollback(9, lake=lake.location)
    rollback(3, lake=lake.location)
    assert photos(lake) == "c"
    listed = releases(lake=lake.location)
    assert [row["restores"] for row in listed] == [None, None, None, None, 2, 1, 3]
    assert [row["tables_changed"] for row in listed[:4]] == [5, 2, 2, 0]


def test_rollback_withdraws_the_model_from_the_next_run_but_keeps_the_vectors(lake, commit, publish):
    for name in ("good", "bad"):
        commit("promote", live_model=[{"version": name}])
        commit("embed", vectors=[{"photo_id": name}])
        publish("north/1/a")
    rollback(lake=lake.location)
    draft = roomlens.sql(
        "select version, (select count(*) from vectors) n from live_model", draft=True, lake=lake.location
    )
    assert draft.to_pylist() == [{"version": "good", "n": 2}]


def test_comparing_counts_what_came_went_and_changed(lake, publish):
    publish("north/1/a", "north/2/b")
    publish("north/2/b", "north/3/c", "north/3/d")
    by_table = {row.pop("table"): row for row in compare_releases(1, lake=lake.location)}
    assert by_table["photos"] == {"before": 2, "after": 3, "added": 2, "removed": 1, "changed": 0}
    assert by_table["collections"]["changed"] == 1  # b's rank


def test_gc_removes_only_what_nothing_needs(lake, publish, two_days_pass):
    for photo in "abccc":
        publish(f"north/1/{photo}")
    strangers = ["models/v1/heads.npz", "thumbnails/aa/a.jpg", "notes.txt"]
    for path in [*strangers, "tables/photos/killed/_temporary/part-0.parquet", "staging/x/listings.parquet"]:
        lake.write(path, b"...")
    options = {"lake": lake.location, "operations": {"keep_releases": 2}}
    assert sum(swept.files for swept in gc(**options)) == 0  # a job may be at work on any of it

    two_days_pass()
    lake.write(being_written := "tables/photos/running/part-0.parquet", b"...")
    before = lake.paths("")
    foretold = gc(dry_run=True, **options)
    assert lake.paths("") == before
    assert gc(**options) == foretold

    # Release 2 stays since a rollback would go there.
    assert {row["release"]: photos(lake, release=row["release"]) for row in releases(lake=lake.location)} == {
        2: "b",
        4: "c",
        5: "c",
    }
    assert len(lake.paths("tables")) == 3 * 5 + 1
    assert lake.paths("staging") == []
    assert all(map(lake.exists, [*strangers, being_written]))


def test_gc_spares_old_files_that_a_job_or_a_reader_began_with(lake, publish, two_days_pass):
    publish("north/1/a")
    two_days_pass()
    publish("north/1/a")
    gc(lake=lake.location, operations={"keep_releases": 1})
    assert photos(lake, release=1) == "a"


def test_gc_merges_small_files_and_keeps_their_rows(lake, commit, two_days_pass):
    for photo in "abc":
        commit("embed", vectors=[{"photo_id": photo, "vector": photo.encode()}])
    before = drafts(lake).latest()[1].tables["vectors"]
    assert gc(lake=lake.location)[-1].files == 3
    two_days_pass()
    gc(lake=lake.location)
    after = drafts(lake).latest()[1].tables["vectors"]
    assert (after.rows, after.digest, after.files) == (3, before.digest, lake.paths("tables"))
    assert len(after.files) == 1
    assert roomlens.sql("select vector from vectors", draft=True, lake=lake.location)[0].to_pylist() == [
        b"a",
        b"b",
        b"c",
    ]
