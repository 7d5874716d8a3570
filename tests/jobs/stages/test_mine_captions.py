import random
from collections import defaultdict

from roomlens_jobs.job import Job
from roomlens_jobs.settings import Settings
from roomlens_jobs.stages import mine_captions
from roomlens_jobs.tables import empty_table

CAPTIONS = {
    "Sunny kitchen": "kitchen",
    "Mstr bdrm w/ balcony": "bedroom",
    "Dinning rm": "dining_room",
    "One of two bathrooms": "bathroom",
    "Attic bedroom": "bedroom",
    "Bedroom 3 ensuite": "bathroom",
    "Living/dining room": "dining_room living_room",
    "Kitchen diner": "dining_room kitchen",
    "Bedroom and adjoining bathroom": "bedroom",
    "Family bathroom": "bathroom",
    "Dining on the deck": "patio",
    "A place to unwind on the porch": "patio",
    "View from the kitchen": "view",
    "Another view of the kitchen": "kitchen",
    "View from the hall into the study": "office",
    "View of the house": "exterior",
    "Sea view bedroom": "bedroom",
    "Garden room": "sun_room",
    "Pool table": "game_room",
    "Cosy room with bunks": "bedroom",
    "Rear 2": "exterior",
    "Gullhaven Beach": "view",
    "DSC_12_LivingRoom.JPG": "living_room",
    "IMG_0042.jpg": "",
    "Steps to the pool": "",
    "Taken from the balcony": "",
    "Patio doors": "",
    "Balcony view": "",
    "Garden flat": "",
    "Lovely 3 bed 2 bath": "",
    "Book now for the best pool in town": "",
    '"We loved the kitchen and will be back" - a guest': "",
    "Sofa, oven and shower": "",
    "": "",
}


def mine(job, table, photos):
    rows = [{"feed": "f", "listing_id": "1", "source": str(at), **photo} for at, photo in enumerate(photos)]
    result = mine_captions.run(job, table("photo_refs", *rows))
    labels = defaultdict(list)
    for row in result.tables["caption_labels"].orderBy("room").collect():
        labels[int(row.source)].append(row)
    return result, [labels[at] for at in range(len(photos))]


def rooms(labels):
    return " ".join(label.room for label in labels)


def test_captions_give_their_subject_or_nothing(job, table):
    _, labels = mine(job, table, [{"caption": caption} for caption in CAPTIONS])
    assert dict(zip(CAPTIONS, map(rooms, labels), strict=True)) == CAPTIONS


def test_case_spacing_and_a_neighbour_never_change_the_subject(job, table):
    chance = random.Random(0)
    names = {"kitchen": "kitchen", "guest bedroom": "bedroom", "lounge": "living_room", "terrace": "patio"}
    links = ["next to the", "leading to the", "with a view of the", "overlooking the", "seen from the", "off the"]
    cases = [(chance.choice(list(names)), chance.choice(links), chance.choice([*names, "pool"])) for _ in range(200)]
    styles = [str.upper, str.title, lambda text: text.replace(" ", "_"), lambda text: f"  {text}!!"]
    _, labels = mine(job, table, [{"caption": chance.choice(styles)(" ".join(case))} for case in cases])
    assert list(map(rooms, labels)) == [names[subject] for subject, _, _ in cases]


def test_tags_conflicts_and_drops_are_accounted_for(job, table):
    photos = [
        {"room_tag": "MasterBathroom"},
        {"room_tag": "Front of Structure"},
        {"room_tag": "backyard", "caption": "So peaceful"},
        {"room_tag": "Other", "caption": "Kitchen"},
        {"room_tag": "Other"},
        {"room_tag": "Kitchen", "caption": "Bedroom"},
        {"caption": "Path to the pool"},
        {"caption": "Shot from the deck"},
        {},
    ]
    result, labels = mine(job, table, photos)
    assert [(label.room, label.rule) for found in labels for label in found] == [
        ("bathroom", "feed_tag"),
        ("exterior", "feed_tag"),
        ("garden", "feed_tag"),
        ("kitchen", "subject"),
    ]
    assert result.rows_in == 8
    assert result.dropped == {"neighbour": 1, "no_room": 1, "tag_against_subject": 1, "vantage_point": 1}


def test_an_edited_vocabulary_is_data_and_not_a_pattern(spark, lake, table, tmp_path):
    (tmp_path / "rooms.toml").write_text('[tack_room]\nimage_of = ["Tack(Room"]\nprompts = ["saddles"]')
    job = Job(spark, Settings(vocabulary=tmp_path), lake)
    _, labels = mine(job, table, [{"caption": "The tack room"}, {"room_tag": "TackRoom"}, {"caption": "Big oven"}])
    assert list(map(rooms, labels)) == ["tack_room", "tack_room", ""]


def test_no_captions(job):
    result = mine_captions.run(job, empty_table(job.spark, "photo_refs"))
    assert (result.rows_in, result.tables["caption_labels"].count()) == (0, 0)
