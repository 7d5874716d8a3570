import math

import pyarrow.parquet as pq
from hypothesis import given
from hypothesis import strategies as st

from roomlens_jobs.lake import thumbnail_path
from roomlens_jobs.stages.gather_labels import balanced, golden_photos_and_copies, splits
from roomlens_jobs.stages.train import with_targets
from roomlens_jobs.training.frozen_set import freeze, row_groups
from roomlens_models.training.workspace import Workspace


@given(st.lists(st.integers(0, 300)), st.integers(1, 1000), st.integers(1, 10))
def test_row_groups_keep_every_row_within_their_bounds(sizes, most_bytes, most_rows):
    rows = [{"photo_id": "", "content": bytes(size), "targets": [], "second_look": None} for size in sizes]
    groups = list(row_groups(rows, most_bytes, most_rows))
    assert [row for group in groups for row in group] == rows
    for group in groups:
        assert len(group) == 1 or (len(group) <= most_rows and sum(len(row["content"]) for row in group) <= most_bytes)


def test_no_listing_or_picture_is_in_both_splits(table):
    own = [
        {"feed": "f", "listing_id": str(home), "photo_id": f"{home}-{n}", "duplicate_group": f"{home}-{n}"}
        for home in range(200)
        for n in range(2)
    ]
    logos = [
        {"feed": "f", "listing_id": str(n), "photo_id": f"logo-{n}", "duplicate_group": "logo"} for n in range(200)
    ]
    split_of = dict(splits(table("photos", *own, *logos)).collect())
    assert set(split_of) == {photo["photo_id"] for photo in own}
    assert all(split_of[f"{home}-0"] == split_of[f"{home}-1"] for home in range(200))
    assert 6 <= list(split_of.values()).count("validation") <= 40


def test_copies_of_golden_photos_are_left_out(table):
    groups = {"golden": "a", "its copy": "a", "other": "b"}
    photos = table(
        "photos", *({"feed": "f", "source": n, "photo_id": n, "duplicate_group": g} for n, g in groups.items())
    )
    left_out = golden_photos_and_copies(table("golden_labels", {"feed": "f", "source": "golden"}), photos)
    assert {row.photo_id for row in left_out.collect()} == {"golden", "its copy"}


def test_balancing_cuts_the_common_room_to_its_best_taught_photos(spark):
    rows = [(f"bed-{n}", "bedroom", n == 7, n == 8) for n in range(9)] + [("pool", "pool", False, False)]
    photos = spark.createDataFrame(rows, "photo_id string, best_room string, second_look boolean, captioned boolean")
    assert {row.photo_id for row in balanced(photos, 2).collect()} == {"bed-7", "bed-8", "pool"}


def test_the_frozen_set_holds_each_photo_with_unknown_rooms_masked(job, table):
    labels = [
        {"photo_id": f"p{n}", "split": "train" if n else "validation", "targets": {"pool": 1.0, "view": 0.5}}
        for n in range(40)
    ]
    for label in labels:
        job.lake.write(thumbnail_path(label["photo_id"]), label["photo_id"].encode())
    examples = with_targets(table("weak_labels", *labels), ["bedroom", "pool", "view"], trained=["bedroom", "pool"])
    examples = examples.selectExpr("*", "cast(null as binary) second_look")

    sizes = freeze(job, examples, 40, Workspace(job.lake.url("run")))

    assert (sizes["train"].rows, sizes["train"].row_groups, sizes["validation"].rows) == (39, 3, 1)
    [held_out] = pq.read_table(job.lake.url("run/set/validation")).to_pylist()
    assert held_out["content"] == b"p0"
    assert [None if math.isnan(target) else target for target in held_out["targets"]] == [None, 1, None]
