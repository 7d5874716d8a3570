"""Find the key phrases of the descriptions, and learn which room each belongs in."""

from itertools import islice

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from roomlens_jobs import curation
from roomlens_jobs.job import Job, Result
from roomlens_jobs.plan import TABLES
from roomlens_jobs.text.assertions import AssertionRules
from roomlens_jobs.text.columns import small_table
from roomlens_jobs.text.fair_housing import load_fair_housing
from roomlens_jobs.text.key_phrases import KeyPhrase, count_ngrams, key_phrases
from roomlens_jobs.text.phrasebook import Phrasebook
from roomlens_jobs.text.room_names import RoomNames
from roomlens_jobs.text.semantics import Semantics, sample_sentences
from roomlens_jobs.text.sentences import occurrences
from roomlens_jobs.text.visibility import load_visible
from roomlens_jobs.text.words import Language, load_language


def run(job: Job, listings: DataFrame, golden_labels: DataFrame) -> Result:
    settings, language = job.settings, load_language(job.settings)
    counts = count_ngrams(listings, language)
    mined = key_phrases(counts, language, settings.text.min_uses)
    book = gathered(job, mined, language)
    book.curate(curation.current(job.lake))
    golden = golden_labels.where("task = 'feature' and reviewed is not true").select("label").distinct().collect()
    book.add_golden(sorted(row.label for row in golden))
    for phrase in book.withdraw(load_fair_housing(settings)):
        job.notify(f'"{phrase.name}" gets no collection: it is about who lives in a home.')

    sample = sample_sentences(listings, settings.text.sample_listings, language) if mined else []
    semantics = Semantics.learn(sample, list(book), RoomNames.load(language, settings), language)
    for misspelt, meant in semantics.respellings(counts):
        book.add_misspelling(misspelt, meant)
    for phrase in book:
        phrase.rooms = semantics.rooms(phrase)

    phrases = ranked(job, book, mined, language).join(listing_counts(job, listings, book, language), "phrase", "left")
    return Result({"phrases": phrases.fillna({"listings": 0})}, rows_in=listings.count())


def gathered(job: Job, mined: dict[str, KeyPhrase], language: Language) -> Phrasebook:
    """The built-in features, the leading visible phrases and the leading phrases of any sort."""
    book, limits = Phrasebook.of_features(language, job.settings), job.settings.text
    visible = load_visible(language, job.settings)
    new = (key for key, found in mined.items() if key in visible and not book.find(found.forms[0]))
    collections = set(islice(new, limits.mined_collections))
    for place, (key, found) in enumerate(mined.items()):
        if key in collections or place < limits.key_phrases or book.find(found.forms[0]):
            name = visible.get(key) or found.forms[0]
            book.add_mined(name, found.forms, is_collection=key in collections)
    return book


def ranked(job: Job, book: Phrasebook, mined: dict[str, KeyPhrase], language: Language) -> DataFrame:
    """Each phrase with the scores of its leading variant. One that the descriptions hardly use comes last."""
    unused = KeyPhrase(forms=(), phraseness=0.0, informativeness=0.0)
    leading = {
        phrase.name: max((mined.get(language.key(name), unused) for name in phrase.names), key=KeyPhrase.standing)
        for phrase in book
    }
    in_order = sorted(book, key=lambda phrase: (leading[phrase.name].standing(), phrase.name), reverse=True)
    rows = [
        {
            "phrase": phrase.name,
            "rank": rank,
            "synonyms": phrase.synonyms,
            "rooms": phrase.rooms,
            "phraseness": round(leading[phrase.name].phraseness, 9),
            "informativeness": round(leading[phrase.name].informativeness, 9),
            "origin": phrase.origin,
            "is_collection": phrase.is_collection,
        }
        for rank, phrase in enumerate(in_order, 1)
    ]
    return small_table(job.spark, rows, TABLES["phrases"].schema).drop("listings")


def listing_counts(job: Job, listings: DataFrame, book: Phrasebook, language: Language) -> DataFrame:
    found = occurrences(listings, {phrase.name: phrase.synonyms for phrase in book}, language)
    meant = found.where(~AssertionRules.load(language, job.settings).is_another_thing())
    return meant.groupBy("phrase").agg(F.count_distinct("feed", "listing_id").alias("listings"))
