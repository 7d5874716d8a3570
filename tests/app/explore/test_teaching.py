import shutil

import pytest

import roomlens
from roomlens.sample import draw_catalogue
from roomlens_jobs.errors import RoomlensError


@pytest.fixture(scope="module")
def unseen(tmp_path_factory):
    """The pictures of homes 11 to 18, which the sample lacks."""
    return draw_catalogue(tmp_path_factory.mktemp("unseen"), homes=18) / "photos"


@pytest.fixture
def examples(unseen, tmp_path):
    for label, homes in (("Pool", (11, 13, 15)), ("Tub", (12, 14, 16))):
        (folder := tmp_path / "examples" / label).mkdir(parents=True)
        (folder / ".DS_Store").write_text("not a photo")
        for home in homes:
            shutil.copy(unseen / f"home-{home}-6.jpg", folder)
    return tmp_path / "examples"


def best(lake, photo):
    rows = roomlens.predict(photo, lake=lake).to_pylist()
    return {row["task"]: row["label"] for row in reversed(rows)}


def test_predict_names_the_room_the_setting_and_the_features_of_a_new_file(sample_lake, unseen):
    assert best(sample_lake, unseen / "home-11-2.jpg").items() >= {("room", "living_room"), ("setting", "indoor")}
    assert best(sample_lake, unseen / "home-11-6.jpg").items() >= {("feature", "swimming pool"), ("setting", "outdoor")}


def test_each_exterior_and_nothing_else_has_three_styles(sample_lake):
    styled = "select position, count(*) as n from photo_styles join photos using (photo_id) group by 1"
    assert roomlens.sql(styled, lake=sample_lake).to_pylist() == [{"position": 1, "n": 30}]


def test_taught_classes_become_collections_with_no_photo_read_again(own_lake, examples, unseen):
    shutil.rmtree(f"{own_lake}/thumbnails")
    report = roomlens.teach("Water", examples, lake=own_lake).to_pylist()
    assert [row["accuracy"] for row in report if row["kept"]] == [1, 1]
    taught = """select phrase, list(source[13:16] order by source) from collections join photos using (photo_id)
                where phrase like 'water:%' group by 1 order by 1"""
    assert roomlens.sql(taught, lake=own_lake)[1].to_pylist() == [
        [f"{home:02}-6" for home in range(first, 11, 2)] for first in (1, 2)
    ]
    assert best(own_lake, unseen / "home-18-6.jpg")["water"] == "Tub"
    roomlens.forget("water", publish=False, lake=own_lake)
    assert "water" not in best(own_lake, unseen / "home-18-6.jpg")


def test_teaching_style_refines_the_built_in_styles(own_lake, unseen):
    fronts = [unseen / f"home-{home}-1.jpg" for home in range(11, 18)]
    roomlens.teach("style", {"Story_book": fronts}, publish=False, lake=own_lake)
    assert best(own_lake, unseen / "home-18-1.jpg")["style"] == "story book"


def test_a_lesson_that_cannot_be_learned_is_told_why(sample_lake, examples):
    for name, cause in (("room", "built-in task"), ("no children", "fair housing"), ("<b>", "letters, digits")):
        with pytest.raises(RoomlensError, match=cause):
            roomlens.teach(name, examples, lake=sample_lake)
    torn = next((examples / "Tub").glob("*.jpg"))
    torn.write_bytes(torn.read_bytes()[:900])
    with pytest.raises(RoomlensError, match='"Tub" has 2 readable photos'):
        roomlens.teach("water", examples, lake=sample_lake)
