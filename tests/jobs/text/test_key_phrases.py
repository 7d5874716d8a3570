from math import log

import pytest

from roomlens_jobs.settings import Settings
from roomlens_jobs.text.key_phrases import count_ngrams, key_phrases
from roomlens_jobs.text.words import load_language

LANGUAGE = load_language(Settings())


def test_ngrams_stop_at_punctuation_numbers_and_function_words(table):
    listing = {"description": "Oak doors, wall of glass 2 tall. The porch"}
    counts = count_ngrams(table("listings", listing, listing), LANGUAGE)
    assert {ngram: count for ngram, count in counts.items() if " " in ngram} == {"oak doors": 2, "wall of glass": 2}


def test_phraseness_is_the_divergence_from_independent_words():
    found = key_phrases({"the": 900, "slate": 40, "roof": 60, "slate roof": 20}, LANGUAGE, min_uses=5)
    assert found["slateroof"].phraseness == pytest.approx(0.02 * log(0.02 / (0.04 * 0.06)))
    assert found["roof"].phraseness == 0
    assert "the" not in found


def test_a_word_of_the_trade_leads_an_everyday_one():
    assert list(key_phrases({"time": 50, "wainscoting": 50}, LANGUAGE, min_uses=5)) == ["wainscoting", "time"]


def test_variants_are_counted_together_and_fragments_are_dropped():
    counts = {"slate counters": 3, "slate worktop": 4, "cul de sac": 9, "de sac": 9, "rare thing": 4, "the": 500}
    found = key_phrases(counts, LANGUAGE, min_uses=5)
    assert {phrase.forms for phrase in found.values()} == {("slate worktop", "slate counters"), ("cul de sac",)}
