"""The phrases, gathered from the descriptions, the built-in features, the golden labels and analysts' decisions."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Literal, Self

from roomlens_jobs.curation import Curation
from roomlens_jobs.settings import Settings
from roomlens_jobs.settings.section import Section
from roomlens_jobs.text.words import Language, plain
from roomlens_jobs.vocabulary import load_rooms, load_vocabulary


class _Feature(Section):
    """An entry of features.toml."""

    rooms: tuple[str, ...] = ()
    synonyms: tuple[str, ...] = ()


@dataclass
class Phrase:
    name: str
    origin: Literal["mined", "built_in", "golden", "pinned"]
    is_collection: bool
    synonyms: list[str] = field(default_factory=list)
    rooms: list[str] = field(default_factory=list)

    @property
    def names(self) -> list[str]:
        return [self.name, *self.synonyms]


class Phrasebook:
    """Finds a phrase by its name or any synonym, however that is spelt."""

    def __init__(self, language: Language) -> None:
        self._key = language.key
        self._phrases: dict[str, Phrase] = {}
        self._by_key: dict[str, Phrase] = {}
        self._blocked: set[str] = set()

    @classmethod
    def of_features(cls, language: Language, settings: Settings) -> Self:
        book, known_rooms = cls(language), load_rooms(settings)
        for name, feature in load_vocabulary("features", dict[str, _Feature], settings).items():
            rooms = [room for room in feature.rooms if room in known_rooms]
            book._add(Phrase(name, "built_in", True, list(feature.synonyms), rooms))
        return book

    def __iter__(self) -> Iterator[Phrase]:
        return iter(list(self._phrases.values()))

    def find(self, name: str) -> Phrase | None:
        return self._by_key.get(self._key(name))

    def add_mined(self, name: str, forms: Iterable[str], *, is_collection: bool) -> None:
        """Add a phrase, or only its spellings if it is known already."""
        phrase = self.find(name) or Phrase(name, "mined", is_collection)
        phrase.synonyms += forms
        self._add(phrase)

    def add_misspelling(self, misspelt: str, meant: str) -> None:
        known, phrase = self.find(misspelt), self.find(meant)
        if phrase and not (known and known.is_collection) and self._key(misspelt) not in self._blocked:
            self.merge(misspelt, phrase.name)

    def merge(self, variant: str, into: str) -> None:
        source = self.find(variant)
        target = self.find(into) or Phrase(into, "pinned", source is None or source.is_collection)
        if source and source is not target and self._key(source.name) == self._key(variant):
            del self._phrases[source.name]
            target.synonyms += source.names
            target.rooms = target.rooms or source.rooms
        elif source is not target:
            self._detach(variant)
            target.synonyms.append(variant)
        self._add(target)

    def curate(self, curation: Curation) -> None:
        for variant, into in curation.merged.items():
            self.merge(variant, into)
        for name in curation.pinned:
            pinned = self._on_its_own(name)
            pinned.origin, pinned.is_collection = "pinned", True
        for name in curation.blocked:
            self._blocked.add(self._key(name))
            if self.find(name):
                self._on_its_own(name).is_collection = False

    def add_golden(self, names: list[str]) -> None:
        """A golden name replaces the name of the phrase that it means, unless someone chose that name too."""
        for name in names:
            meant = self.find(name) or Phrase(name, "mined", True)
            if meant.origin not in ("golden", "pinned"):
                self._phrases.pop(meant.name, None)
            self._add(replace(meant, name=name, origin="golden", is_collection=True, synonyms=meant.names))

    def withdraw(self, is_forbidden: Callable[[str], bool]) -> list[Phrase]:
        """Take away the collections with a forbidden name, and return them."""
        withdrawn = [phrase for phrase in self if phrase.is_collection and is_forbidden(phrase.name)]
        for phrase in withdrawn:
            phrase.is_collection = False
        return withdrawn

    def _on_its_own(self, name: str) -> Phrase:
        """The phrase of this name, which is parted from any other that had it as a synonym."""
        known = self.find(name)
        if known and self._key(known.name) == self._key(name):
            return known
        return self._add(Phrase(name, "mined", False, self._detach(name), known.rooms if known else []))

    def _detach(self, synonym: str) -> list[str]:
        """Take each spelling of `synonym` from its phrase."""
        key = self._key(synonym)
        if not (phrase := self._by_key.pop(key, None)):
            return []
        spellings = [name for name in phrase.synonyms if self._key(name) == key]
        phrase.synonyms = [name for name in phrase.synonyms if name not in spellings]
        return spellings

    def _add(self, phrase: Phrase) -> Phrase:
        spellings = {plain(name): name for name in reversed(phrase.synonyms)}
        phrase.synonyms = sorted(name for form, name in spellings.items() if form != plain(phrase.name))
        self._phrases[phrase.name] = phrase
        self._by_key |= dict.fromkeys(map(self._key, phrase.names), phrase)
        return phrase
