"""Descriptions as sentences, and the places where phrases occur in them."""

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from roomlens_jobs.text import columns
from roomlens_jobs.text.words import BREAK, Language

# Text without punctuation is cut into pieces, so that the cost stays linear and the quotation readable.
_PIECE = r"(?s)\S.{0,599}(?=\s|$)"
_ABBREVIATION = r"(?i:\b(?:sq|ft|approx|incl|appx|st|mt|dr|ave|min|mins|lg|lrg|e\.g|i\.e))"
_SENTENCE_END = (
    r"[\r\n•|]+|\*{2,}"
    rf"|(?<=[.!?])(?<!{_ABBREVIATION}\.)\s+"
    r"|(?<=[a-z)][.!?])(?=[A-Z][a-z])"  # feeds often lose the space
)


def sentences(listings: DataFrame) -> DataFrame:
    """Each sentence of each title and description, as written."""
    whole = F.explode(F.split(F.concat_ws("\n", "title", "description"), _SENTENCE_END))
    pieces = F.explode(F.regexp_extract_all("sentence", F.lit(_PIECE), 0))
    split = (
        columns.spread(listings).select("feed", "listing_id", whole.alias("sentence")).withColumn("sentence", pieces)
    )
    return split.withColumn("sentence", F.rtrim("sentence"))


def occurrences(listings: DataFrame, synonyms: dict[str, list[str]], language: Language) -> DataFrame:
    """Each use of a phrase or a synonym, with the standard text `before` it, its `form`, and the text `after`.

    Words are joined to the first words of the phrases, so the cost does not grow with the number of phrases.
    """
    standard = {(phrase, language.standard(name)) for phrase, same in synonyms.items() for name in [phrase, *same]}
    run_together = {(phrase, form.replace(" ", "")) for phrase, form in standard if form.count(" ") == 1}
    rows = [
        {"phrase": phrase, "form": form, "word": form.split()[0]}
        for phrase, form in sorted(standard | run_together)
        if form.strip(f"{BREAK} ")
    ]
    forms = columns.small_table(listings.sparkSession, rows, "phrase string, form string, word string")

    split = sentences(listings).withColumn("words", F.split(columns.standard(F.col("sentence"), language), " "))
    # An outer explode adds no filter of its own, for which Spark would standardise each sentence again.
    words = split.select("*", F.posexplode_outer("words").alias("start", "word"))
    start, length = F.col("start"), F.size(F.split("form", " "))
    starts_here = F.array_join(F.slice("words", start + 1, length), " ") == F.col("form")
    found = words.join(F.broadcast(forms), "word", "inner").where(starts_here)
    return found.select(
        "feed",
        "listing_id",
        "phrase",
        "sentence",
        F.array_join(F.slice("words", 1, start), " ").alias("before"),
        "form",
        F.array_join(F.slice("words", start + length + 1, F.size("words")), " ").alias("after"),
    )
