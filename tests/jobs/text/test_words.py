import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pyspark.sql import functions as F

from roomlens_jobs.settings import Settings
from roomlens_jobs.text import columns
from roomlens_jobs.text.words import any_of, load_language, plain

LANGUAGE = load_language(Settings())
PIECES = ["frplc", "Counter-Tops", "w/", "s/s", "2nd", "1/2", "isn't", "café", "benches", "'s", "\u2019s", "<den>", "ß"]
listing_text = st.lists(st.sampled_from(PIECES) | st.sampled_from(" \n\t.,-_&/|$\\") | st.text(max_size=4)).map("".join)


@pytest.mark.parametrize(
    ("written", "standard"),
    [
        ("Mstr BDRM w/ frplc", "master bedroom with fireplace"),
        ("S/S appliances & W/D", "stainless steel appliance and washer and dryer"),
        ("Owner\u2019s balconies, porches", "owner balcony , porch"),
        ("It isn't a café", "it is not a cafe"),
        ("2nd bedroom2", "2 bedroom 2"),
        ("glass walk-in - new", "glass walk in , new"),
    ],
)
def test_standard_text(written, standard):
    assert LANGUAGE.standard(written) == standard


def test_variants_share_a_key_and_different_things_do_not():
    assert len({LANGUAGE.key(f"granite {top}") for top in ["counters", "Counter-Tops", "countertop", "worktops"]}) == 1
    assert LANGUAGE.key("firepit") == LANGUAGE.key("Fire pits")
    assert LANGUAGE.key("cherry cabinetry") == LANGUAGE.key("cherry cabinets") != LANGUAGE.key("maple cabinets")


@given(listing_text)
def test_plain_text_holds_only_words_and_commas(text):
    assert re.fullmatch(r"(?:(?:[a-z]+|\d+|,)(?: (?!$)|$))*", plain(text))


@given(st.lists(st.text("ab.*(\\", min_size=1, max_size=4)), st.text("ab.*(\\", min_size=1, max_size=4))
def test_a_pattern_matches_its_words_and_no_others(words, word):
    assert bool(re.search(any_of(words), f"x {word} x")) == (word in words)


def test_the_longest_phrase_wins():
    assert re.findall(any_of(["pool", "pool table"]), "pool table , pool tablet , carpool") == ["pool table", "pool"]


def test_spark_and_python_agree(spark):
    texts = []

    @settings(max_examples=400)
    @given(listing_text)
    def gather(text):
        texts.append(text)

    gather()
    frame = columns.small_table(spark, [{"text": text} for text in texts], "text string")
    rows = frame.select("text", columns.standard(F.col("text"), LANGUAGE)).collect()
    assert dict(map(tuple, rows)) == {text: LANGUAGE.standard(text) for text in texts}
