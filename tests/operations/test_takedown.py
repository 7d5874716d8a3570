import pytest

import roomlens
from roomlens.history import rollback
from roomlens.removal import takedown, takedowns
from roomlens.web.application import create_app
from roomlens_jobs.errors import RoomlensError
from roomlens_jobs.lake import thumbnail_path


@pytest.fixture
def column(lake):
    return lambda query, **options: sorted(roomlens.sql(query, lake=lake.location, **options)[0].to_pylist())


def test_a_listing_leaves_every_table_but_a_shared_photo_stays(lake, commit, publish, column):
    commit("embed", vectors=[{"photo_id": photo, "encoder": "e"} for photo in "abc"])
    publish("north/1/a", "north/1/b", "north/2/b", "north/2/c")
    takedown(listing="1", reason="the owner asked", lake=lake.location)

    assert column("select listing_id from listings") == ["2"]
    for table in ("photos", "collections", "vectors"):
        assert column(f"select photo_id from {table}") == ["b", "c"]
    assert [entry.reason for entry in takedowns(lake=lake.location)] == ["the owner asked"]
    assert "photo_id" not in column("show tables")


@pytest.mark.parametrize("name", ["a2", "2/a2.jpg"])
def test_a_photo_goes_with_its_copies(lake, publish, column, name):
    publish("north/1/a", "north/2/a2", "north/2/c")
    takedown(photo=name, lake=lake.location)
    assert column("select photo_id from photos") == ["c"]
    assert column("select listing_id from listings") == ["1", "2"]


def test_neither_an_old_release_nor_a_rollback_nor_a_new_release_brings_it_back(lake, publish, column):
    publish("north/1/a", "north/2/b")
    publish("north/2/b")
    takedown(listing="1", lake=lake.location)  # it has left the market already
    assert column("select photo_id from photos", release=1) == ["b"]
    rollback(lake=lake.location)
    assert column("select photo_id from photos") == ["b"]
    publish("north/1/a", "north/1/d", "north/9/a", "north/2/b")
    assert column("select photo_id from photos") == column("select photo_id from photos", draft=True) == ["b"]


def test_a_running_gallery_stops_serving_it(lake, publish):
    publish("north/1/a", "north/2/b")
    lake.write(thumbnail_path("a"), b"picture")
    gallery = create_app(lake).test_client()
    assert gallery.get("/thumbnails/a.jpg").data == b"picture"
    takedown(listing="1", lake=lake.location)
    assert gallery.get("/thumbnails/a.jpg").status_code == 404
    page = gallery.get("/collections/pool").text
    assert "/a.jpg" not in page
    assert "/b.jpg" in page


def test_twice_is_once_and_undo_lifts_it(lake, publish, column):
    publish("north/o'1/a", "north/2/b")
    assert takedown(listing="o'1", lake=lake.location) == takedown(listing="o'1", lake=lake.location)
    takedown(listing="o'1", undo=True, lake=lake.location)
    assert column("select photo_id from photos") == ["a", "b"]


def test_an_unclear_request_changes_nothing(lake, publish, column):
    publish("north/1/a", "south/1/b")
    for request, cause in (
        ({"listing": "1"}, "several feeds: north, south"),
        ({"listing": "7"}, "no listing '7'"),
        ({"photo": "z"}, "no photo 'z'"),
        ({"listing": "1", "undo": True}, "no takedown"),
        ({}, "Name one"),
    ):
        with pytest.raises(RoomlensError, match=cause):
            takedown(lake=lake.location, **request)
    takedown(listing="1", feed="south", lake=lake.location)
    assert column("select feed from listings") == ["north"]
