"""Feeds and photos in a bucket of an S3 server on loopback."""

import pytest

from roomlens_jobs.errors import FeedError
from roomlens_jobs.feeds.storage import in_bucket
from roomlens_jobs.photos.fetching import fetch_all
from roomlens_jobs.settings.catalogue import PhotoSettings


@pytest.fixture
def put(bucket):
    return in_bucket(bucket)[0].put


def test_folders_of_photos_are_stamped_and_fetched(read, put):
    put("bare/7/Café (1).jpg", b"one")
    put("bare/7/Thumbs.db", b"")
    [before] = read("s3://homes/bare/").photos
    put("bare/7/Café (1).jpg", b"two")
    [after] = read("s3://homes/bare").photos
    assert (after["listing_id"], after["source"], after["refusal"]) == ("7", "7/Café (1).jpg", None)
    assert before["stamp"] != after["stamp"]

    found = dict(fetch_all([("there", after["uri"]), ("gone", "s3://homes/gone.jpg")], PhotoSettings(), 1))
    assert (found["there"], found["gone"].passing) == (b"two", True)


def test_objects_obey_the_allowed_roots(read, put):
    put("north/listings.csv", b"id,description,photos\n1,Snug,a.jpg|gone.jpg|../north2/b.jpg|s3://homes/north2/b.jpg")
    put("north/a.jpg", b"a")
    put("north2/b.jpg", b"b")

    def refusals(location, **settings):
        return [photo["refusal"] and photo["refusal"][:7] for photo in read(location, **settings).photos]

    assert refusals("s3://homes/north") == [None, "no such", "outside", "outside"]
    assert refusals("s3://homes/north/listings.csv", allowed_roots=["s3://homes/north2"]) == [
        None,
        "no such",
        None,
        None,
    ]


def test_a_missing_bucket_or_prefix_is_named(read, put):
    for location in ("s3://nowhere/feed", "s3://homes/nothing"):
        with pytest.raises(FeedError, match=location):
            read(location)
