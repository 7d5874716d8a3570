"""One spelling for captions, descriptions and vocabularies, so that they can be compared word for word.

Text is first made *plain* (lower case, with a comma for any punctuation) and then *standard* (singular, with
abbreviations spelt out). Vocabularies take these steps here, and catalogues take the same ones in `columns`.
"""

import re
from collections.abc import Iterable
from functools import cached_property, lru_cache
from itertools import groupby

from roomlens_jobs.settings import Settings
from roomlens_jobs.settings.section import Section
from roomlens_jobs.vocabulary import load_vocabulary

BREAK = ","
ACCENTED = "àáâãäåçèéêëìíîïñòóôõöùúûü\u2019\u2018`\xa0"
UNACCENTED = "aaaaaaceeeeiiiinooooouuuu''' "
TO_PLAIN = (
    (r"[^\x00-\x7f]", BREAK),  # first, for Java and Python disagree on what a letter is
    (r"\bwon't\b", "will not"),
    (r"\bcan't\b", "cannot"),
    (r"n't\b", " not"),
    (r"'s\b|'|(?<=\d)(?:[.,](?=\d)|(?:st|nd|rd|th)\b)", ""),
    (r"\b1/2\b", "half"),
    (r"\bw/o\b", "without"),
    (r"\bw/(?!d\b)", "with "),
    (r"/(?<=\b[a-z]/)(?=[a-z]\b)", ""),  # s/s, w/d
    (r"[&+/]", " and "),
    (r"\s-|-\s|--|[^a-z0-9\s_-]+", f" {BREAK} "),
    (r"[\s_-]+|(?<=\d)(?=[a-z])|(?<=[a-z])(?=\d)", " "),
)
TO_SINGULAR = (
    (r"ies\b(?<=[a-z]{5})", "y"),
    (r"es\b(?<=ches|shes|sses|.xes)|s\b(?<=[a-z][a-rtv-z]s)", ""),
)


def plain(text: str) -> str:
    return _rewritten(text.lower().translate(str.maketrans(ACCENTED, UNACCENTED)), TO_PLAIN).strip()


class Language(Section):
    """language.toml"""

    function_words: list[str]
    numbers: list[str]
    spellings: dict[str, list[str]]
    equivalents: dict[str, list[str]]

    @cached_property
    def corrections(self) -> dict[str, str]:
        return {_singular(wrong): _singular(right) for right, wrongs in self.spellings.items() for wrong in wrongs}

    @cached_property
    def _usual(self) -> dict[str, str]:
        return {self.standard(word): self.standard(usual) for usual, same in self.equivalents.items() for word in same}

    @cached_property
    def _less_usual(self) -> re.Pattern[str]:
        return re.compile(any_of(self._usual))

    def standard(self, text: str) -> str:
        return " ".join(self.corrections.get(word, word) for word in _singular(text).split())

    def key(self, text: str) -> str:
        """The same for all variants of a phrase: "Granite counter-tops" and "granite worktop"."""
        return self._less_usual.sub(lambda found: self._usual[found[0]], self.standard(text)).replace(" ", "")

    def any_of(self, phrases: Iterable[str]) -> str:
        """A pattern for the longest of `phrases` in standard text."""
        return any_of(self.standard(phrase) for phrase in phrases)


def load_language(settings: Settings) -> Language:
    return load_vocabulary("language", Language, settings)


def any_of(phrases: Iterable[str]) -> str:
    """A pattern for whole words, built as a prefix tree so that its cost hardly grows with their number."""
    found = sorted(set(phrases) - {""})
    return rf"(?:(?<![^ ]){_prefix_tree(found)}(?![^ ]))" if found else "(?!)"


def _prefix_tree(endings: list[str]) -> str:
    branches = [
        re.escape(letter) + _prefix_tree([ending[1:] for ending in group])
        for letter, group in groupby(filter(None, endings), key=lambda ending: ending[0])
    ]
    if "" in endings:
        return f"(?:{'|'.join(branches)})?" if branches else ""
    return branches[0] if len(branches) == 1 else f"(?:{'|'.join(branches)})"


@lru_cache(maxsize=2**18)
def _singular(text: str) -> str:
    return _rewritten(plain(text), TO_SINGULAR)


def _rewritten(text: str, steps: Iterable[tuple[str, str]]) -> str:
    for pattern, replacement in steps:
        text = re.sub(pattern, replacement, text, flags=re.ASCII)
    return text
