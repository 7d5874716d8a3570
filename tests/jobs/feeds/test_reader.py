import csv
import json
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from roomlens_jobs.errors import FeedError
from roomlens_jobs.feeds.reader import find_feed

A, B = "https://photos.example/w_3,h_2/a.jpg", "https://photos.example/b?size=1"
PNG = b"\x89PNG\r\n\x1a\n"


def sources(found):
    return [(photo["listing_id"], photo["source"]) for photo in found.photos]


def refusals(found):
    return [photo["refusal"] and photo["refusal"].split(":")[0] for photo in found.photos]


def test_bare_folders_are_listings_and_stray_files_are_passed_over(read):
    strays = (".DS_Store", "007/._2.jpg", "007/Thumbs.db", "007/plan.pdf", "lake/lake.json", "lake/thumbnails/a.jpg")
    photos = {"007/10.jpg": "", "007/2.jpg": "", "b/Café [1].JPG": "", "b/scan": PNG, "loose.heic": ""}
    found = read(photos | dict.fromkeys(strays, "stray"))
    assert sources(found) == [
        ("007", "007/2.jpg"),
        ("007", "007/10.jpg"),
        ("b", "b/Café [1].JPG"),
        ("b", "b/scan"),
        ("loose", "loose.heic"),
    ]
    assert (set(found.listings), set(refusals(found))) == ({"007", "b", "loose"}, {None})


def test_loose_photos_find_their_listing_by_folder_or_by_name(read):
    files = dict.fromkeys(("photos/1/a.jpg", "north/2/hall/a.jpg", "photos/3_01.jpg", "9/a.jpg"), "")
    found = read(files | {"listings.csv": "id,description\n1,a\n2,b\n3,c", "reviews.csv": "listing_id,text\n4,Nice"})
    assert sources(found) == [("1", "photos/1/a.jpg"), ("2", "north/2/hall/a.jpg"), ("3", "photos/3_01.jpg")]
    assert (set(found.listings), found.dropped) == ({"1", "2", "3"}, {"photo without a listing": 1})


MEDIA = [
    {"MediaURL": B, "Order": 5, "ShortDescription": "Hall", "LongDescription": "Wide stairs", "MediaCategory": "Photo"},
    {"MediaURL": A, "Order": 0, "LongDescription": "New kitchen", "ImageOf": "Kitchen", "Permission": ["Public"]},
    {"MediaURL": f"{B}2", "MediaCategory": "Branded Virtual Tour"},
    {"MediaURL": f"{B}3", "MediaType": "Pdf"},
    {"MediaURL": f"{B}4", "Permission": ["AgentOnly"]},
]


@pytest.mark.parametrize("key", ["Key", "KeyNumeric"])
@pytest.mark.parametrize("expanded", [True, False])
def test_reso_pages(read, key, expanded):
    home = {f"Listing{key}": 1, "ListingId": "X9", "PublicRemarks": "Sunny", "StandardStatus": "Coming Soon"}
    sold = {f"Listing{key}": 2, "PublicRemarks": None, "StandardStatus": "Closed", "Media": MEDIA[:1]}
    separate = [] if expanded else [media | {f"ResourceRecord{key}": 1} for media in MEDIA]
    pages = ([home | {"Media": MEDIA if expanded else None}], [sold], separate)
    found = read({f"response{number}.json": {"value": page} for number, page in enumerate(pages)})
    assert [(id, row["status"], row["description"]) for id, row in found.listings.items()] == [
        ("1", "coming_soon", "Sunny")
    ]
    assert [(photo["source"], photo["position"], photo["caption"], photo["room_tag"]) for photo in found.photos] == [
        (A, 1, "New kitchen", "Kitchen"),
        (B, 2, "Hall. Wide stairs", None),
    ]
    assert found.dropped == {
        "listing with status closed": 1,
        "photo of an off-market listing": 1,
        "media that is not a photo": 2,
        "private or deleted media": 1,
    }
    assert "PublicRemarks as description" in found.told


def test_the_row_that_was_modified_last_counts_and_so_do_only_its_photos(read):
    rows = [
        {"id": 1, "text": "Old", "ModificationTimestamp": "2024-01-01", "photos": [A, B]},
        {"id": 1, "text": "New", "ModificationTimestamp": "2024-02-01", "photos": [B]},
    ]
    found = read({"listings.json": rows})
    assert (found.listings["1"]["description"], sources(found)) == ("New", [("1", B)])


@pytest.mark.parametrize(
    "cells",
    [
        *({"photos": separator.join((A, B))} for separator in (",", ", ", ";", "|", " ", "\n")),
        {"photos": json.dumps([A, B])},
        {"photos": str([A, B])},
        {"photos": f'{{"{A}",{B}}}'},
        {"photos": [{"sizes": [{"url": "small.jpg", "width": 9}, {"url": A, "width": 900}]}, {"href": B}]},
        {"primary_photo": A, "alt_photos": f"{A}, {B}"},
        {"Photos": "2", "Photo 1": A, "Photo 2": B, "Photo 3": ""},
    ],
)
def test_a_listings_photos_in_its_own_row(read, cells):
    found = read({"listings.json": [{"id": 1, "description": "a", **cells}]})
    assert (sources(found), found.dropped) == ([("1", A), ("1", B)], {})


def test_a_mapping_names_what_no_alias_knows(read):
    columns = {"listing_id": "Code", "description": "Blurb", "photo": "Snap"}
    found = read({"listings.csv": "id,Code,Blurb\n1,k,Nice", "photos.csv": f"code,snap\nk,{B}"}, columns=columns)
    assert (found.listings["k"]["description"], sources(found)) == ("Nice", [("k", B)])
    assert read({"listings.csv": "id,price\n1,2"}, columns={"description": ""}).listings["1"]["price"] == 2


def test_an_unclear_number_is_reported_and_kept_as_written(read):
    found = read({"listings.csv": "id,description,price\n1,a,450.000"})
    assert (found.listings["1"]["price"], found.listings["1"]["extra"]) == (None, '{"price": "450.000"}')
    assert "feeds.decimal_mark is set: '450.000' in listings.csv line 2" in found.told


@settings(max_examples=30)
@given(
    st.lists(st.tuples(st.integers(1, 5), st.sampled_from(["Active", "SOLD", ""])), min_size=1),
    st.lists(st.tuples(st.integers(1, 6), st.integers(1, 4))),
)
def test_each_photo_of_a_listing_on_the_market_is_kept_once_and_in_order(read, listings, photos):
    found = read(
        {
            "listings.csv": "id,description,status\n" + "".join(f"{id},a,{status}\n" for id, status in listings),
            "photos.csv": "listing_id,photo\n" + "".join(f"{id},{B}{photo}\n" for id, photo in photos),
        }
    )
    on_market = {id for id, status in dict(reversed(listings)).items() if status != "SOLD"}
    kept = [(str(id), f"{B}{photo}") for id, photo in dict.fromkeys(photos) if id in on_market]
    assert set(found.listings) == set(map(str, on_market))
    assert sources(found) == sorted(kept, key=lambda photo: photo[0])
    assert sum(found.dropped.values()) == len(listings) + len(photos) - len(on_market) - len(kept)


def test_paths_stay_inside_the_feed_unless_a_root_is_allowed(read, folder):
    other = folder({"a.jpg": ""})
    ways_out = (f"../{other.name}/a.jpg", f"{other}/a.jpg", f"file://{other}/a.jpg", "link.jpg", "door/a.jpg")
    feed = folder({"photos.csv": "listing_id,photo\n" + "".join(f"1,{path}\n" for path in ways_out)})
    (feed / "link.jpg").symlink_to(other / "a.jpg")
    (feed / "door").symlink_to(other)
    assert refusals(read(feed)) == ["outside the feed's folder"] * 5
    assert refusals(read(feed, allowed_roots=[str(other)])) == [None] * 5

    (feed / "photos.csv").unlink()
    (feed / "loop").symlink_to(feed)
    assert sources(read(feed)) == [("link", "link.jpg")]
    assert sources(read(feed, allowed_roots=[str(other)])) == [("door", "door/a.jpg"), ("link", "link.jpg")]


def test_paths_as_other_systems_spell_them(read):
    paths = (
        "sub\\a.jpg",
        "./sub/a.jpg",
        "café.jpg",
        "gone.jpg",
        "sub",
        "ftp://photos.example/a.jpg",
        "s3://other/a.jpg",
    )
    files = {"sub/a.jpg": "", unicodedata.normalize("NFD", "café.jpg"): ""}
    found = read(files | {"photos.csv": "listing_id,photo\n" + "".join(f"1,{path}\n" for path in paths)})
    assert refusals(found) == [
        *(None, None, None, "no such file", "not a file"),
        *("not a path, or an http, https or s3 URL", "outside the feed's folder"),
    ]


def test_limits(read):
    files = {"listings.csv": "id,description\n1,Far too long", "1/a.jpg": "", "1/b.jpg": ""}
    found = read(files, max_description=3, max_photos_per_listing=1)
    assert found.listings["1"]["description"] == "Far"
    assert "cut to 3 characters" in found.told
    assert refusals(found) == [None, "past the first 1 photos of its listing (feeds.max_photos_per_listing)"]


def test_golden_labels(read):
    rooms = (
        "1/a.jpg,Living Room,1\n.\\1\\a.jpg,living_room,yes\n1/a.jpg,pool,1\n1/a.jpg,pool,0\nz.jpg,pool,1\n1/a.jpg,gym,"
    )
    features = "photo,phrase,present\n1/a.jpg, Walk-in  Closet ,0"
    found = read({"1/a.jpg": "", "golden_rooms.csv": f"photo,room,present\n{rooms}", "golden_features.csv": features})
    assert found.golden == [("1/a.jpg", "feature", "walk-in closet", False), ("1/a.jpg", "room", "living_room", True)]
    assert found.dropped == {
        "repeated golden label": 1,
        "golden label that another contradicts": 2,
        "golden label that names no photo": 1,
        "malformed row": 1,
    }


def test_a_feed_is_named_after_its_folder_or_file(folder, monkeypatch):
    monkeypatch.chdir(root := folder({"north/boston.csv.gz": ""}))
    assert [find_feed(place).name for place in (".", "north/", "north/boston.csv.gz")] == [root.name, "north", "boston"]


@pytest.mark.parametrize(
    ("place", "cause"),
    [("nowhere", "no folder or file"), ("notes.pdf", "is not a feed"), ("", "has no listings and no photos")],
)
def test_what_is_no_feed(read, folder, place, cause):
    with pytest.raises(FeedError, match=cause):
        read(folder({"notes.pdf": ""}) / place)


@pytest.mark.parametrize(
    ("file", "id", "description", "statuses", "photos"),
    [
        ("inside_airbnb/listings.csv", "id", "description", {None}, 5),
        ("realtor_homeharvest/listings.csv", "property_id", "text", {"for_sale", "pending"}, 55),
        ("redfin/download_plus_description.csv", "MLS#", "DESC", {"active"}, 0),
        ("redfin/search.json", "listingId", "listingRemarks", {"active"}, 0),
        ("rets/export_converted.csv", "MLSNumber", "PropertyInformation", {"sold"}, 0),
        ("zillow/brightdata.csv", "zpid", "description", {"for_sale"}, 6),
        ("zillow/property.json", "zpid", "description", {"for_sale"}, 2),
        ("reso/commander_test_payload_SYNTHETIC.json", "ListingKey", None, {"active_under_contract"}, 0),
        ("reso/utahrealestate_docs_expand_media.json", "ListingKeyNumeric", None, {None}, 1),
    ],
)
def test_sample_exports(read, reference_data, file, id, description, statuses, photos):
    file = reference_data / "feeds" / file
    with file.open(newline="") as lines:
        rows = list(csv.DictReader(lines)) if file.suffix == ".csv" else json.load(lines)
    rows = rows["value"] if isinstance(rows, dict) else rows
    found = read(file, off_market=[])
    assert {id: (row["description"] or "").split() for id, row in found.listings.items()} == {
        str(row[id]): row.get(description, "").split() for row in rows
    }
    assert {row["status"] for row in found.listings.values()} == statuses
    assert [photo["uri"][:8] for photo in found.photos] == ["https://"] * photos


def test_private_columns_never_reach_the_lake(read):
    record = {
        "ListingKey": "1",
        "PublicRemarks": "A home.",
        "PoolPrivateYN": "Y",
        "PrivateRemarks": "Key under the mat",
        "Lock Box Code": "4711",
        "ShowingInstructions": "Vacant",
        "ListAgent": {"Name": "An agency", "PreferredPhone": "555"},
    }
    extra = json.loads(read({"Property.json": {"value": [record]}}).listings["1"]["extra"])
    assert extra == {"PoolPrivateYN": "Y", "ListAgent": {"Name": "An agency"}}


def test_two_exports_called_listings_are_two_feeds(folder):
    root = folder({"austin/listings.csv": "", "boston/Listings.csv": "", "boston/march.csv": ""})
    files = ("austin/listings.csv", "boston/Listings.csv", "boston/march.csv")
    assert [find_feed(str(root / file)).name for file in files] == ["austin", "boston", "march"]
