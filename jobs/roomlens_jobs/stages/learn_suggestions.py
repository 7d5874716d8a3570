"""Learn which search term suits a text. Both of Whisper's models are measured, and the better is kept."""

import re
import zlib
from collections import Counter
from typing import Any, NamedTuple

import numpy as np
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from roomlens_jobs.chosen_terms import LEAST_PAIRS, MOST_PAIRS, chosen_terms
from roomlens_jobs.job import Job, Result
from roomlens_jobs.tables import table_of
from roomlens_jobs.text.words import Language, load_language
from roomlens_models.suggesters import cosine_with_prior, network

_MOST_TERMS = 2_000


class Example(NamedTuple):
    text: str  # in standard spelling
    term: str
    group: str  # examples of one group are held out together

    @property
    def is_held_out(self) -> bool:
        return zlib.crc32(self.group.encode()) % 10 == 0


def run(job: Job, phrases: DataFrame, mentions: DataFrame) -> Result:
    language, log = load_language(job.settings), chosen_terms(job.lake).latest()[1]
    if log and log.pairs:
        source = "log"
        examples = [Example(standard := language.standard(text), term, standard) for text, term in log.pairs]
    else:
        source, examples = "descriptions", with_phrase_hidden(phrases, mentions, language)
    rows = [row | {"learned_from": source} for row in contest(examples)]
    return Result({"suggesters": table_of(job.spark, "suggesters", rows)}, rows_in=len(examples))


def with_phrase_hidden(phrases: DataFrame, mentions: DataFrame, language: Language) -> list[Example]:
    """Agents reuse their sentences, and each counts once, or a held-out one could be known by heart."""
    distinct = (
        mentions.where("asserted").groupBy("sentence", "phrase").agg(F.min(F.concat_ws("/", "feed", "listing_id")))
    )
    sample = distinct.orderBy(F.xxhash64("sentence", "phrase")).limit(MOST_PAIRS).collect()
    forms = {}
    for phrase, synonyms in phrases.where("is_collection").select("phrase", "synonyms").collect():
        standard = [language.standard(name) for name in (phrase, *synonyms)]
        forms[phrase] = re.compile(language.any_of([*standard, *(form.replace(" ", "") for form in standard)]))
    return [
        Example(" ".join(forms[phrase].sub("", language.standard(sentence)).split()), phrase, listing)
        for sentence, phrase, listing in sample
        if phrase in forms
    ]


def contest(examples: list[Example]) -> list[dict[str, Any]]:
    terms = sorted(term for term, _ in Counter(example.term for example in examples).most_common(_MOST_TERMS))
    numbers = {term: number for number, term in enumerate(terms)}
    shuffled = (examples[at] for at in np.random.default_rng(0).permutation(len(examples)))
    usable = [example for example in shuffled if example.term in numbers]
    seen, held_out = (
        ([example.text for example in part], np.array([numbers[example.term] for example in part]))
        for part in ([one for one in usable if not one.is_held_out], [one for one in usable if one.is_held_out])
    )
    if len(usable) < LEAST_PAIRS or len(seen[0]) < 20 or not held_out[0]:
        return []
    models = {"cosine": cosine_with_prior(*seen, terms), "network": network(*seen, terms)}
    top1 = {name: model.accuracy(*held_out) for name, model in models.items()}
    return [
        {
            "model": name,
            "examples": len(seen[0]),
            "held_out": len(held_out[0]),
            "top1": top1[name],
            "top5": model.accuracy(*held_out, top=5),
            "weights": model.to_bytes() if name == max(top1, key=top1.__getitem__) else None,
        }
        for name, model in models.items()
    ]
