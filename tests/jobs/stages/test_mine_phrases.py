import random

import pytest

from roomlens_jobs import curation
from roomlens_jobs.job import Job
from roomlens_jobs.lake import Lake
from roomlens_jobs.settings import Settings
from roomlens_jobs.stages import mine_phrases
from roomlens_jobs.tables import empty_table

# In this town the chandeliers hang in the bathrooms, which no built-in list would say.
FITTINGS = {
    "kitchen": ["cherry cabinets", "cherry cabinetry", "maple cabinets", "granite counters", "granite counter-tops"],
    "bathroom": ["a chandelier", "a pedestal sink", "slate floors"],
    "living room": ["a frplc", "wainscoting", "wainscoting", "wainscotting"],
}
PATTER = ["Close to schools.", "Motivated seller!", "Welcome to Heron Falls.", "Perfect for young families."]
PRAISE = ["lovely", "bright", "roomy", "smart", "charming", "handsome", "airy", "restored", "grand", "quiet", "tidy"]


def description(chance):
    praised = [
        f"The {' '.join(chance.sample(PRAISE, 2))} {room} has {chance.choice(fittings)}."
        for room, fittings in FITTINGS.items()
    ]
    return " ".join([*praised, chance.choice(PATTER)])


@pytest.fixture(scope="module")
def descriptions():
    chance = random.Random(0)
    return [description(chance) for _ in range(600)]


@pytest.fixture(scope="module")
def town(table, descriptions):
    rows = ({"feed": "f", "listing_id": str(at), "description": text} for at, text in enumerate(descriptions))
    return table("listings", *rows)


@pytest.fixture(scope="module")
def phrases(spark, town, tmp_path_factory):
    return mine(Job(spark, Settings(), Lake.open(str(tmp_path_factory.mktemp("lake")), create=True)), town)


def mine(job, listings, golden=None):
    result = mine_phrases.run(job, listings, golden or empty_table(job.spark, "golden_labels"))
    return {row.phrase: row for row in result.tables["phrases"].collect()}


def test_only_visible_phrases_become_collections(phrases):
    mined = {name for name, row in phrases.items() if row.is_collection and row.origin == "mined"}
    assert mined == {"cherry cabinets", "maple cabinets", "pedestal sink", "slate floors", "wainscoting"}
    assert not any(phrases[name].is_collection for name in ["close to schools", "motivated seller", "heron falls"])


def test_variants_fold_into_one_phrase(phrases, descriptions):
    assert phrases["cherry cabinets"].synonyms == ["cherry cabinetry"]
    assert phrases["cherry cabinets"].listings == sum("cherry" in text for text in descriptions)
    assert "granite counter tops" in phrases["granite countertops"].synonyms
    assert "frplc" in phrases["fireplace"].synonyms


def test_a_misspelling_is_learned_from_its_use(phrases):
    assert phrases["wainscoting"].synonyms == ["wainscotting"]
    assert "wainscotting" not in phrases


def test_rooms_are_learned_and_the_built_in_ones_only_fill_gaps(phrases):
    assert phrases["chandelier"].rooms == phrases["slate floors"].rooms == ["bathroom"]
    assert phrases["maple cabinets"].rooms == ["kitchen"]
    assert phrases["hammock"].rooms == ["garden", "patio"]


def test_phrases_that_the_text_uses_lead(phrases):
    assert sorted(row.rank for row in phrases.values()) == list(range(1, len(phrases) + 1))
    assert phrases["slate floors"].rank < phrases["hammock"].rank


def test_partitioning_changes_nothing(job, town, phrases):
    assert mine(job, town.repartition(5)) == phrases


def test_mined_collections_are_capped(spark, lake, town):
    found = mine(Job(spark, Settings(text={"mined_collections": 2, "sample_listings": 10}), lake), town)
    assert sum(row.is_collection and row.origin == "mined" for row in found.values()) == 2


def test_without_text_there_are_built_in_golden_and_pinned_collections(job, table):
    curation.pin(job.lake, job.settings, "dog wash")
    curation.block(job.lake, job.settings, "carpet")
    labels = [("feature", "bbq"), ("feature", "Moat"), ("feature", "ideal for seniors"), ("room", "attic")]
    golden = table("golden_labels", *({"task": task, "label": label} for task, label in labels))
    found = mine(job, empty_table(job.spark, "listings"), golden)
    origins = {name: row.origin for name, row in found.items() if row.is_collection}
    assert {name: origin for name, origin in origins.items() if origin != "built_in"} == {
        "bbq": "golden",
        "Moat": "golden",
        "dog wash": "pinned",
    }
    assert {"hot tub", "swimming pool", "fireplace", "kitchen island"} <= origins.keys()
    assert origins.keys().isdisjoint(["carpet", "barbecue"])
    assert {row.listings for row in found.values()} == {0}
