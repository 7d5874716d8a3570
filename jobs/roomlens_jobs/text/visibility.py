"""Which phrases name something that a photo can show."""

from itertools import product

from roomlens_jobs.settings import Settings
from roomlens_jobs.settings.section import Section
from roomlens_jobs.text.words import Language
from roomlens_jobs.vocabulary import load_vocabulary


class _Kind(Section):
    things: list[str]
    looks: list[str]


class _VisibleFile(Section):
    things: list[str]
    kinds: list[_Kind]


def load_visible(language: Language, settings: Settings) -> dict[str, str]:
    """The name of each visible phrase by its key, whether or not any listing uses it."""
    file = load_vocabulary("visible", _VisibleFile, settings)
    described = (f"{look} {thing}" for kind in file.kinds for look, thing in product(kind.looks, kind.things))
    return {language.key(phrase): phrase for phrase in (*file.things, *described)}
