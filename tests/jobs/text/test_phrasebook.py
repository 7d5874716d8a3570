import pytest
from hypothesis import given
from hypothesis import strategies as st

from roomlens_jobs.curation import Curation
from roomlens_jobs.settings import Settings
from roomlens_jobs.text.fair_housing import load_fair_housing
from roomlens_jobs.text.phrasebook import Phrasebook
from roomlens_jobs.text.visibility import load_visible
from roomlens_jobs.text.words import load_language

LANGUAGE = load_language(Settings())
IS_ABOUT_PEOPLE = load_fair_housing(Settings())


def curated(golden=(), **decisions):
    book = Phrasebook.of_features(LANGUAGE, Settings())
    book.curate(Curation(**decisions))
    book.add_golden(list(golden))
    return book


def collections(book):
    return {phrase.name: phrase for phrase in book if phrase.is_collection}


def test_a_golden_name_takes_over_the_phrase_that_it_means():
    found = collections(curated(golden=["television"]))
    assert "tv" not in found
    assert {"tv", "smart tv"} <= set(found["television"].synonyms)
    assert (found["television"].origin, found["television"].rooms) == ("golden", ["living_room", "bedroom"])


def test_a_pinned_synonym_gets_a_collection_of_its_own():
    found = collections(curated(pinned=["sea view", "dog wash"]))
    assert found["sea view"].origin == found["dog wash"].origin == "pinned"
    assert "sea view" not in found["water view"].synonyms


def test_a_block_removes_a_collection_or_one_synonym():
    found = collections(curated(blocked=["Hammocks", "island"]))
    assert "hammock" not in found
    assert "island" not in {*found, *found["kitchen island"].synonyms}


def test_a_merge_moves_a_phrase_with_its_synonyms():
    found = collections(curated(merged={"stone fireplace": "fireplace", "hearth": "fireplace"}))
    assert "stone fireplace" not in found
    assert {"stone fireplace", "rock fireplace", "hearth"} <= set(found["fireplace"].synonyms)


def test_a_learned_misspelling_does_not_undo_a_block():
    book = curated(blocked=["hamock"])
    book.add_misspelling("hamock", "hammock")
    book.add_misspelling("hammok", "hammock")
    assert book.find("hammock").synonyms == ["hammok"]


names = st.sampled_from(["tv", "television", "TVs", "pool", "swimming pool", "sauna", "dog wash", "bbq", "grill"])


@given(st.lists(names, unique=True), st.lists(names), st.lists(names), st.dictionaries(names, names))
def test_every_golden_name_gets_a_collection_whatever_is_decided(golden, pinned, blocked, merged):
    assert set(golden) <= set(collections(curated(golden, pinned=pinned, blocked=blocked, merged=merged)))


@pytest.mark.parametrize("phrase", ["perfect for families", "Adults-only pool", "55+ community", "near churches"])
def test_phrases_about_people(phrase):
    assert IS_ABOUT_PEOPLE(phrase)


def test_no_feature_is_about_people():
    visible = [*collections(curated()), *load_visible(LANGUAGE, Settings()).values(), "family room", "single beds"]
    assert list(filter(IS_ABOUT_PEOPLE, visible)) == []
