import pytest

from roomlens_jobs.job import Job
from roomlens_jobs.lake import Lake
from roomlens_jobs.settings import Settings
from roomlens_jobs.stages import build_tours

# listing, photo, room, and what else is special, in the feed's order
PHOTOS = [
    ("1", "bath", "bathroom", {}),
    ("1", "blurred front", "exterior", {"flaw": "blurred"}),
    ("1", "bed", "bedroom", {}),
    ("1", "small bed", "bedroom", {"duplicate_group": "bed", "width": 200}),
    ("1", "lounge", "living_room", {}),
    ("1", "front", "exterior", {}),
    ("2", "stolen bed", "bedroom", {"duplicate_group": "bed"}),
]


@pytest.fixture(scope="module")
def tables(spark, table):
    listings = table(
        "listings",
        {"feed": "f", "listing_id": "1", "description": "A new kitchen. Room for a pool.", "bedrooms": 1.0},
        {"feed": "f", "listing_id": "2", "bedrooms": 1.0, "bathrooms": 2.0},
    )
    photos = table(
        "photos",
        *(
            {"feed": "f", "listing_id": listing, "position": position, "width": 900, "height": 600}
            | dict.fromkeys(("photo_id", "source", "duplicate_group"), photo)
            | special
            for position, (listing, photo, _, special) in enumerate(PHOTOS)
        ),
    )
    rooms = table("photo_rooms", *({"photo_id": p[1], "room": p[2], "score": 0.9, "is_room": True} for p in PHOTOS))
    return build_tours.run(Job(spark, Settings(), Lake("unused")), listings, photos, rooms).tables


def test_a_tour_opens_on_a_sharp_front_and_shows_each_picture_once(tables):
    tour = tables["tours"].where("listing_id = '1'").orderBy("position").collect()
    assert [stop.photo_id for stop in tour] == ["front", "lounge", "bed", "bath", "blurred front"]


def test_the_audit_flags_rooms_that_are_claimed_but_not_shown_and_pictures_in_two_listings(tables):
    assert sorted(map(tuple, tables["listing_audit"].select("listing_id", "finding", "subject").collect())) == [
        ("1", "room_not_shown", "kitchen"),
        ("1", "shared_photo", "bed"),
        ("1", "shared_photo", "small bed"),
        ("2", "room_not_shown", "bathroom"),
        ("2", "shared_photo", "stolen bed"),
    ]
