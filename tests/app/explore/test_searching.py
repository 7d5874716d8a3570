import os
import shutil

import pytest
from PIL import Image

import roomlens
from roomlens_jobs.errors import RoomlensError
from roomlens_jobs.lake import INDEXES, Lake, shard_path


def sources(table):
    return sorted(source.removeprefix("photos/home-").removesuffix(".jpg") for source in table["source"].to_pylist())


@pytest.mark.parametrize("text", ["kitchen with an island", "Kitchen  ISLANDS"])
def test_search_finds_the_photos_that_show_the_text(sample_lake, text):
    found = roomlens.search(text, lake=sample_lake)
    assert found.column_names == ["rank", "photo_id", "feed", "listing_id", "source", "score"]
    assert sources(found) == [f"{home:02}-3" for home in range(1, 11)]
    assert found["rank"].to_pylist() == list(range(1, 11))
    assert found["score"].to_pylist() == sorted(found["score"].to_pylist(), reverse=True)


@pytest.mark.parametrize("text", ["a giraffe on the moon", "piano", "'; drop table photos; --"])
def test_the_answer_is_empty_when_nothing_fits(sample_lake, text):
    assert sources(roomlens.search(text, lake=sample_lake)) == []


@pytest.mark.parametrize(
    ("filters", "homes"),
    [
        ({"min_bedrooms": 4}, "bedrooms = 4"),
        ({"max_bedrooms": 3, "min_price": 500_000}, "bedrooms <= 3 and price >= 500000"),
        ({"max_price": 500_000, "location": "sÁmple", "feed": "SAMPLE", "room": "Living room"}, "price <= 500000"),
        ({"location": "%"}, "false"),
        ({"room": "bathroom"}, "false"),
    ],
)
def test_filters_keep_exactly_the_listings_that_pass(sample_lake, filters, homes):
    expected = roomlens.sql(f"select listing_id from listings where {homes} order by 1", lake=sample_lake)[0]
    found = roomlens.search("fireplace", lake=sample_lake, **filters)
    assert sorted(found["listing_id"].to_pylist()) == expected.to_pylist()


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        (" ?! ", {}, "no word"),
        ("a " * 600, {}, "the limit is 1,000"),
        ("sofa", {"room": "dungeon"}, "no room called dungeon"),
        ("sofa", {"limit": 0}, "limit must be"),
    ],
)
def test_a_bad_question_is_told_why(sample_lake, text, options, cause):
    with pytest.raises(RoomlensError, match=cause):
        roomlens.search(text, lake=sample_lake, **options)


def test_a_stored_photo_is_like_the_other_kitchens_and_not_like_itself(sample_lake):
    found = roomlens.similar("photos/home-01-3.jpg", limit=9, lake=sample_lake)
    assert sources(found) == [f"{home:02}-3" for home in range(2, 11)]


def test_a_file_finds_its_original(sample_lake, sample_feed, tmp_path):
    Image.open(sample_feed / "photos" / "home-07-4.jpg").resize((510, 340)).save(file := tmp_path / "mine.webp")
    assert sources(roomlens.similar(file, limit=1, lake=sample_lake)) == ["07-4"]


def test_what_is_taken_down_is_found_by_nothing(own_lake):
    assert "01-2" in sources(roomlens.search("fireplace", lake=own_lake))
    roomlens.takedown(listing="home-01", lake=own_lake)
    for found in (
        roomlens.search("fireplace", lake=own_lake),
        roomlens.similar("photos/home-02-2.jpg", limit=9, lake=own_lake),
        roomlens.suggest("fireplace", limit=1, photos=30, lake=own_lake),
    ):
        assert len(found) == 9
        assert "home-01" not in found["listing_id"].to_pylist()


def test_gc_keeps_the_shards_that_a_release_needs_and_no_other(own_lake):
    (lake := Lake.open(own_lake)).write(shard_path("stray"), b"")
    for shard in lake.paths(INDEXES):
        os.utime(lake.url(shard), (0, 0))
    roomlens.gc(lake=own_lake)
    assert not lake.exists(shard_path("stray"))
    assert len(roomlens.search("fireplace", lake=own_lake)) == 10


def test_a_stored_photo_has_look_alikes_without_its_thumbnail(own_lake):
    shutil.rmtree(f"{own_lake}/thumbnails")
    assert roomlens.similar("photos/home-01-3.jpg", limit=1, lake=own_lake)["source"][0].as_py().endswith("-3.jpg")
