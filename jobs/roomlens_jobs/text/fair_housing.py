"""Phrases about who lives in a home, or who should."""

import re
from collections.abc import Callable

from roomlens_jobs.settings import Settings
from roomlens_jobs.settings.section import Section
from roomlens_jobs.text.words import load_language
from roomlens_jobs.vocabulary import load_vocabulary


class _FairHousingFile(Section):
    people: list[str]
    homes: list[str]


def load_fair_housing(settings: Settings) -> Callable[[str], bool]:
    """A test of whether a phrase is about people."""
    file, language = load_vocabulary("fair_housing", _FairHousingFile, settings), load_language(settings)
    people, homes = re.compile(language.any_of(file.people)), re.compile(language.any_of(file.homes))
    return lambda phrase: bool(people.search(homes.sub("", language.standard(phrase))))
