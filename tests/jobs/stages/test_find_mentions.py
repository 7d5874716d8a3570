import random

from roomlens_jobs.stages import find_mentions
from roomlens_jobs.tables import empty_table

PHRASES = {
    "swimming pool": ["pool"],
    "carpet": [],
    "fireplace": [],
    "fire pit": [],
    "hot tub": ["spa"],
    "kitchen island": ["island"],
    "granite countertops": ["granite counters"],
}
DOUBTS = {
    "Swim laps in the heated pool.": ("swimming pool", None),
    "Den w/ FRPLC!": ("fireplace", None),
    "Toast marshmallows at the firepit": ("fire pit", None),
    "No carpet anywhere.": ("carpet", "negated"),
    "There isn't a fireplace.": ("fireplace", "negated"),
    "No lawn, shed or pool to look after.": ("swimming pool", "negated"),
    "The hot tub is not included.": ("hot tub", "negated"),
    "No stairs, fresh carpet.": ("carpet", None),
    "No garage but a splendid pool.": ("swimming pool", None),
    "Not to mention the hot tub!": ("hot tub", None),
    "The lot has room for a pool.": ("swimming pool", "hypothetical"),
    "A pool-sized lawn.": ("swimming pool", "hypothetical"),
    "The terrace is wired for a hot tub.": ("hot tub", "hypothetical"),
    "Two doors down is the community pool.": ("swimming pool", "shared"),
    "Dues pay for the gym and the pool.": ("swimming pool", "shared"),
    "A private pool in a leafy community.": ("swimming pool", None),
    "A stone fireplace in a leafy community.": ("fireplace", None),
    "An easy walk to the town pool.": ("swimming pool", "nearby"),
    "The loft comes with a pool table.": ("swimming pool", "another_thing"),
    "Both a pool and a pool table.": ("swimming pool", None),
    "A spa-like bathroom facing the garden.": ("hot tub", "another_thing"),
    "Ferries leave for Heron Island.": ("kitchen island", "another_thing"),
    "Stools line the island in the kitchen.": ("kitchen island", None),
}


def find(job, table, descriptions):
    listings = [{"feed": "f", "listing_id": str(at), "description": text} for at, text in enumerate(descriptions)]
    phrases = [{"phrase": name, "synonyms": same, "is_collection": True} for name, same in PHRASES.items()]
    unwanted = {"phrase": "lot", "synonyms": [], "is_collection": False}
    result = find_mentions.run(job, table("listings", *listings), table("phrases", *phrases, unwanted))
    return result.tables["mentions"].collect()


def test_only_what_the_home_has_is_asserted(job, table):
    mentions = find(job, table, DOUBTS)
    assert len(mentions) == len(DOUBTS)
    assert {row.sentence: (row.phrase, row.doubt) for row in mentions} == DOUBTS
    assert all(row.asserted == (row.doubt is None) for row in mentions)


def test_each_sentence_is_quoted_once_with_its_rooms_likeliest_first(job, table):
    description = (
        "A 3 bedroom home of 900 sq. ft. with carpet.Both bathrooms have granite counters!\n"
        "Kitchen, pantry and a fireplace in the den. Hot tub on the deck. Hot tub on the deck."
    )
    assert sorted((row.sentence, row.rooms) for row in find(job, table, [description, None])) == [
        ("A 3 bedroom home of 900 sq. ft. with carpet.", []),
        ("Both bathrooms have granite counters!", ["bathroom"]),
        ("Hot tub on the deck.", ["patio"]),
        ("Kitchen, pantry and a fireplace in the den.", ["living_room", "kitchen", "pantry"]),
    ]


def test_a_verdict_does_not_depend_on_case_or_on_other_sentences(job, table):
    chance = random.Random(0)
    chosen = [chance.sample(list(DOUBTS), 4) for _ in range(50)]
    mentions = find(job, table, [chance.choice([str.upper, str.lower])("\n".join(some)) for some in chosen])
    expected = {(at, text.lower(), *DOUBTS[text]) for at, some in enumerate(chosen) for text in some}
    assert {(int(row.listing_id), row.sentence.lower(), row.phrase, row.doubt) for row in mentions} == expected


def test_text_without_punctuation_is_quoted_in_pieces(job, table):
    (mention,) = find(job, table, ["big " * 5000 + "fireplace " + "x" * 5000])
    assert mention.asserted
    assert len(mention.sentence) <= 600


def test_no_descriptions_and_no_phrases(job):
    result = find_mentions.run(job, empty_table(job.spark, "listings"), empty_table(job.spark, "phrases"))
    assert result.tables["mentions"].count() == 0
