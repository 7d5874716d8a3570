"""Whole runs on the drawn sample, with the real networks."""

import shutil

import pytest
from PIL import Image

import roomlens
from roomlens.sample import draw_catalogue
from roomlens_jobs.errors import RoomlensError

ROOM_AT_POSITION = {1: "exterior", 2: "living_room", 3: "kitchen", 4: "bedroom", 5: "bathroom"}


def rows(lake, query):
    return [tuple(row.values()) for row in roomlens.sql(query, lake=lake).to_pylist()]


def test_every_drawn_room_gets_its_label(sample_lake):
    labelled = "from photos join photo_rooms using (photo_id) where is_room and position <= 5"
    assert rows(sample_lake, f"select position, room, count(*) {labelled} group by all order by all") == [
        (position, room, 10) for position, room in ROOM_AT_POSITION.items()
    ]


@pytest.mark.parametrize(
    ("phrase", "position", "homes"),
    [("fireplace", 2, range(1, 11)), ("swimming pool", 6, range(1, 11, 2)), ("hot tub", 6, range(2, 11, 2))],
)
def test_a_collection_holds_the_pictures_that_show_its_phrase(sample_lake, phrase, position, homes):
    query = (
        f"select source, evidence from collections join photos using (photo_id) where phrase = '{phrase}' order by 1"
    )
    assert rows(sample_lake, query) == [(f"photos/home-{home:02}-{position}.jpg", "both") for home in homes]


def test_what_no_picture_shows_has_no_collection(sample_lake):
    absent = "'piano', 'bunk beds', 'tennis court', 'pool table', 'solar panels'"
    assert rows(sample_lake, f"select count(*) from phrases where is_collection and phrase in ({absent})") == [(5,)]
    assert rows(sample_lake, f"select phrase from collections where phrase in ({absent})") == []


def test_golden_photos_are_not_trained_on(sample_lake):
    trained = "select distinct listing_id from weak_labels join photos using (photo_id) order by 1"
    assert rows(sample_lake, trained) == [(f"home-{home:02}",) for home in range(5, 11)]


def test_a_second_run_does_no_work(own_lake, sample_feed):
    records = roomlens.run(sample_feed, lake=own_lake)
    assert [stage for stage, record in records.items() if not record.skipped] == ["ingest", "publish"]
    assert rows(own_lake, "select rows_in, rows_out, rows_reused from stage_runs where stage = 'embed'") == [
        (60, 0, 60)
    ]


def test_a_bare_folder_joins_the_lake_within_the_second_look_budget(own_lake, tmp_path):
    drawn, feed = draw_catalogue(tmp_path / "drawn", homes=12) / "photos", tmp_path / "bare"
    for file in drawn.glob("home-1[12]-*"):
        (feed / file.name[:7]).mkdir(parents=True, exist_ok=True)
        shutil.copy(file, feed / file.name[:7])
    (feed / "home-11" / "torn.jpg").write_bytes((drawn / "home-11-1.jpg").read_bytes()[:900])
    Image.open(drawn / "home-01-3.jpg").resize((450, 300)).save(feed / "home-11" / "smaller.png")
    shutil.copy(drawn / "home-01-4.jpg", feed / "home-11" / "same.jpg")

    records = roomlens.run(feed, lake=own_lake, daily=True, second_look=64, photos_per_commit=8)

    embed = records["embed"]
    assert (embed.rows_in, embed.rows_out, embed.reused, embed.dropped) == (75, 13, 61, {"quarantined": 1})
    assert rows(own_lake, "select count(*) from second_looks") == [(64,)]
    assert rows(own_lake, "select source from photos where error is not null") == [("home-11/torn.jpg",)]
    best = dict(
        rows(own_lake, "select source, arg_max(room, score) from photos join photo_rooms using (photo_id) group by 1")
    )
    assert {position: best[f"home-12/home-12-{position}.jpg"] for position in range(1, 6)} == ROOM_AT_POSITION
    assert best["home-11/smaller.png"] == "kitchen"
    twins = "select count(*) from collections join photos using (photo_id) where phrase = 'kitchen island'"
    assert rows(own_lake, f"{twins} and source in ('home-11/smaller.png', 'photos/home-01-3.jpg')") == [(1,)]


def test_a_feed_with_no_readable_photo_is_named_and_publishes_nothing(own_lake, tmp_path):
    (tmp_path / "broken" / "1").mkdir(parents=True)
    (tmp_path / "broken" / "1" / "a.jpg").write_text("<html>Not found</html>")
    with pytest.raises(RoomlensError, match=r"broken.*HTML"):
        roomlens.run(tmp_path / "broken", lake=own_lake)
    assert roomlens.status(lake=own_lake).release == 1
    assert rows(own_lake, "select distinct feed from photos") == [("sample",)]


def test_a_daily_run_redoes_only_what_changed_and_gives_what_a_whole_run_would(own_lake, sample_feed, tmp_path):
    feed = shutil.copytree(sample_feed, tmp_path / "sample")
    listings, photos = ((feed / name).read_text().splitlines() for name in ("listings.csv", "photos.csv"))
    listings[5] = "home-05,Changed,It has a sauna but no fireplace.,Sampleton,1,2,1"
    (feed / "listings.csv").write_text("\n".join(line for line in listings if "home-10" not in line))
    Image.open(feed / "photos/home-07-4.jpg").resize((450, 300)).save(feed / "copy.png")
    shutil.copy(draw_catalogue(tmp_path / "more", homes=11) / "photos/home-11-1.jpg", feed / "new.jpg")
    photos = [line for line in photos if "home-06-3" not in line]
    photos += ["home-06,photos/home-06-3.jpg,3,Dining room", "home-08,copy.png,7,Office", "home-09,new.jpg,7,"]
    (feed / "photos.csv").write_text("\n".join(photos))

    records = roomlens.run(feed, lake=own_lake, daily=True)

    assert (records["find_mentions"].rows_in, records["find_mentions"].reused) == (9, 8)
    # All but the new photo, the one with a new caption, and the copy and its original.
    assert (records["score_rooms"].rows_in, records["score_rooms"].reused) == (56, 52)
    assert rows(own_lake, "select phrase, asserted from mentions where listing_id = 'home-05' order by 1") == [
        ("fireplace", False),
        ("sauna", True),
    ]
    for name in ("mine_captions", "find_mentions", "score_rooms", "classify", "build_collections", "build_tours"):
        whole = roomlens.stage(name, force=True, lake=own_lake)
        assert (name, whole.reused, whole.digests) == (name, 0, records[name].digests)
    assert roomlens.stage("score_rooms", room_precision=0.8, lake=own_lake).reused == 0
