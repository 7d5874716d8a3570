from datetime import UTC, datetime
from random import Random

import pytest

from roomlens_jobs.errors import FeedError
from roomlens_jobs.stages import group_duplicates

PICTURE, ANOTHER = Random(1).getrandbits(256), Random(2).getrandbits(256)


def reading(name, bits=None, day=2):
    found = {"photo_id": name, "status": "ok", "perceptual_hash": bits and bits.to_bytes(32)}
    return {"uri": name, "stamp": "", "read_at": datetime(2024, 1, day, tzinfo=UTC), **found}


def ref(name, feed="f", **more):
    return {"feed": feed, "listing_id": "1", "source": name, "uri": name, "stamp": "", **more}


def test_copies_share_a_group_and_nothing_else_does(job, table):
    files = [
        reading("a", PICTURE),
        reading("b", PICTURE ^ (2**12 - 1)),
        reading("c", PICTURE ^ (2**12 - 1) ^ (2**12 - 1) << 40),  # a copy of b, and too far from a
        reading("d", ANOTHER),
        reading("e", ANOTHER ^ (2**48 - 1)),  # agrees on most bands, but is another room
        reading("black"),
        reading("white"),
        reading("d", day=1) | {"photo_id": None, "status": "quarantined", "error": "HTTP 503"},
    ]
    refs = [*map(ref, ("a", "b", "c", "d", "e", "black", "white")), ref("a", source="out", refusal="outside")]
    result = group_duplicates.run(
        job, table("listings", {"feed": "f"}), table("photo_refs", *refs), table("photo_files", *files)
    )
    rows = {row.source: row for row in result.tables["photos"].collect()}
    assert {source: row.duplicate_group for source, row in rows.items()} == {
        "a": "a",
        "b": "a",
        "c": "a",
        "d": "d",
        "e": "e",
        "black": "black",
        "white": "white",
        "out": None,
    }
    assert (rows["d"].status, rows["out"].status, rows["out"].error) == ("ok", "quarantined", "outside")
    assert result.rows_in == 8


@pytest.mark.parametrize(
    ("refs", "cause"), [([], "none of its listings"), ([ref("b", "bad", refusal="no such file")], "no such file")]
)
def test_a_feed_with_no_readable_photo_is_named(job, table, refs, cause):
    listings = table("listings", {"feed": "f"}, {"feed": "bad"})
    with pytest.raises(FeedError, match=f"feed bad has no readable photo.*{cause}"):
        group_duplicates.run(job, listings, table("photo_refs", ref("a"), *refs), table("photo_files", reading("a")))
