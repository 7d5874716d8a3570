"""One spelling for captions, descriptions and vocabularies, so that they can be compared word for word.

Text is first made *plain* (lower case, with a comma for any punctuation) and then *standard* (singular, with
abbreviations spelt out). Catalogues go through the steps in Spark and vocabularies in Python, by the same patterns.
"""

import re
from collections.abc import Iterable
from functools import cached_property, reduce
from itertools import groupby

from pyspark.sql import Column
from pyspark.sql import functions as F

from roomlens_jobs.settings.section import Section

BREAK = ","

_ACCENTED = "àáâãäåçèéêëìíîïñòóôõöùúûü\u2019\u2018`\xa0"
_UNACCENTED = "aaaaaaceeeeiiiinooooouuuu''' "
_TO_PLAIN = (
    (r"[^\x00-\x7f]", BREAK),  # first, for Java and Python disagree on what a letter is
    (r"n't\b", " not"),
    (r"'s\b|'|(?<=\d)[.,](?=\d)", ""),
    (r"\bw/o\b", "without"),
    (r"\bw/(?!d\b)", "with "),
    (r"(?<=\b[a-z])/(?=[a-z]\b)", ""),  # s/s, w/d
    (r"[&+/]", " and "),
    (r"\s-+|-+\s|--+|[^a-z0-9\s_-]+", f" {BREAK} "),
    (r"[\s_-]+|(?<=\d)(?=[a-z])|(?<=[a-z])(?=\d)", " "),
)
_TO_SINGULAR = (
    (r"ies\b(?<=[a-z]{5})", "y"),
    (r"es\b(?<=ches|shes|sses|.xes)|s\b(?<=[a-z][a-rtv-z]s)", ""),
)


def plain(text: str) -> str:
    return _rewritten(text.lower().translate(str.maketrans(_ACCENTED, _UNACCENTED)), _TO_PLAIN).strip()


def plain_column(text: Column) -> Column:
    return F.trim(_rewritten_column(F.translate(F.lower(text), _ACCENTED, _UNACCENTED), _TO_PLAIN))


def singular(plain_text: str) -> str:
    return _rewritten(plain_text, _TO_SINGULAR)


class Language(Section):
    """language.toml"""

    spellings: dict[str, list[str]]
    function_words: list[str]

    @cached_property
    def corrections(self) -> dict[str, str]:
        return {
            singular(plain(wrong)): singular(plain(right))
            for right, wrongs in self.spellings.items()
            for wrong in wrongs
        }

    def standard(self, text: str) -> str:
        return " ".join(self.corrections.get(word, word) for word in singular(plain(text)).split())

    def standard_column(self, text: Column) -> Column:
        words = F.split(_rewritten_column(plain_column(text), _TO_SINGULAR), " ")
        # Spark scans a map from its start, but hashes the list of an `isin`.
        wrong, right = list(self.corrections), lookup(self.corrections)
        return F.array_join(F.transform(words, lambda word: F.when(word.isin(wrong), right[word]).otherwise(word)), " ")

    def any_of(self, phrases: Iterable[str]) -> str:
        """A pattern for the longest of `phrases` in standard text."""
        return any_of(self.standard(phrase) for phrase in phrases)


def any_of(phrases: Iterable[str]) -> str:
    """A pattern for whole words, built as a prefix tree so that its cost hardly grows with their number."""
    found = sorted(set(phrases) - {""})
    return rf"(?:(?<![^ ]){_prefix_tree(found)}(?![^ ]))" if found else "(?!)"


def lookup(entries: dict[str, str]) -> Column:
    """A map of plain text to text, as one literal: a literal for each entry takes a call to the JVM apiece."""
    return F.str_to_map(F.lit(";".join(f"{key}={value}" for key, value in entries.items())), F.lit(";"), F.lit("="))


def _prefix_tree(endings: list[str]) -> str:
    branches = [
        re.escape(letter) + _prefix_tree([ending[1:] for ending in group])
        for letter, group in groupby(filter(None, endings), key=lambda ending: ending[0])
    ]
    if "" in endings:
        return f"(?:{'|'.join(branches)})?" if branches else ""
    return branches[0] if len(branches) == 1 else f"(?:{'|'.join(branches)})"


def _rewritten(text: str, steps: Iterable[tuple[str, str]]) -> str:
    return reduce(lambda so_far, step: re.sub(*step, so_far, flags=re.ASCII), steps, text)


def _rewritten_column(text: Column, steps: Iterable[tuple[str, str]]) -> Column:
    return reduce(lambda so_far, step: F.regexp_replace(so_far, *step), steps, text)
