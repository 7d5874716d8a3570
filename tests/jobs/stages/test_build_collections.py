import pytest
from pyspark.sql import functions as F

from roomlens_jobs.stages.build_collections import ranked, weighed, with_rooms, with_verdict

GRANITE = "granite countertops"
# photo: listing, room, log-odds from the photo alone, and what else is special
PHOTOS = {
    "plain": ("silent", "kitchen", 5.0, {}),
    "plain copy": ("silent", "kitchen", 4.0, {"duplicate_group": "plain"}),
    "doubtful": ("silent", "kitchen", 0.5, {}),
    "wrong room": ("silent", "garden", 1.5, {}),
    "blurred": ("silent", "kitchen", 6.0, {"flaw": "blurred"}),
    "advert": ("silent", "graphic", 6.0, {}),
    "backed": ("says", "kitchen", 3.0, {}),
    "lifted": ("says", "kitchen", 0.5, {}),
    "denied": ("denies", "kitchen", 0.5, {}),
    "named room": ("bathrooms", "bathroom", 0.4, {}),
    "other room": ("bathrooms", "kitchen", 0.4, {}),
}
SENTENCES = {
    "says": ("Granite counters.", True, []),
    "denies": ("No granite counters.", False, []),
    "bathrooms": ("Bathrooms with granite counters.", True, ["bathroom"]),
}


@pytest.fixture(scope="module")
def candidates(spark, table):
    photos = table(
        "photos",
        *(
            {"feed": "f", "listing_id": listing, "photo_id": photo, "duplicate_group": photo} | special
            for photo, (listing, _, _, special) in PHOTOS.items()
        ),
    )
    rooms = table("photo_rooms", *({"photo_id": photo, "room": row[1], "score": 0.9} for photo, row in PHOTOS.items()))
    phrases = table(
        "phrases", {"phrase": GRANITE, "rooms": ["kitchen", "bathroom"], "is_collection": True, "origin": "golden"}
    )
    mentions = table(
        "mentions",
        *(
            {"feed": "f", "listing_id": listing, "phrase": GRANITE, "sentence": text, "asserted": has, "rooms": named}
            for listing, (text, has, named) in SENTENCES.items()
        ),
    )
    seen = spark.createDataFrame(
        [(photo, GRANITE, row[2]) for photo, row in PHOTOS.items()], ["photo_id", "label", "image_odds"]
    )
    odds = weighed(seen, with_rooms(photos, rooms, ["graphic"]), phrases, mentions, ["spa"])
    return with_verdict(odds.withColumn("least_log_odds", F.lit(1.0))).withColumnRenamed("label", "phrase").cache()


def test_each_photo_left_out_has_its_reason(candidates):
    assert dict(candidates.where("verdict != 'included'").select("photo_id", "verdict").collect()) == {
        "plain copy": "near-duplicate",
        "doubtful": "below the threshold",
        "wrong room": "below the threshold",
        "blurred": "blurred",
        "advert": "not a photograph",
        "denied": "below the threshold",
        "other room": "below the threshold",
    }


def test_a_collection_is_ranked_and_says_what_backs_each_photo(candidates):
    collection = ranked(candidates.where("verdict = 'included'")).select("rank", "photo_id", "evidence", "sentence")
    assert sorted(map(tuple, collection.collect())) == [
        (1, "plain", "image", None),
        (2, "backed", "both", "Granite counters."),
        (3, "lifted", "text", "Granite counters."),
        (4, "named room", "text", "Bathrooms with granite counters."),
    ]
