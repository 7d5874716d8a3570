"""What analysts have decided about phrases. It is kept in the lake, so it survives every later run."""

from collections.abc import Callable

from pydantic import BaseModel

from roomlens_jobs.errors import RoomlensError
from roomlens_jobs.feeds.values import lower_case
from roomlens_jobs.lake import Lake, Log
from roomlens_jobs.settings import Settings
from roomlens_jobs.text.fair_housing import load_fair_housing
from roomlens_jobs.text.words import Language, load_language


class Curation(BaseModel):
    pinned: list[str] = []  # each gets a collection
    blocked: list[str] = []  # each gets none, and is no synonym
    merged: dict[str, str] = {}  # each is a synonym of its value

    def without(self, phrase: str, language: Language) -> "Curation":
        """The same, with nothing decided about `phrase` in any of its spellings."""

        def is_other(name: str) -> bool:
            return language.key(name) != language.key(phrase)

        return Curation(
            pinned=list(filter(is_other, self.pinned)),
            blocked=list(filter(is_other, self.blocked)),
            merged={variant: into for variant, into in self.merged.items() if is_other(variant)},
        )


def current(lake: Lake) -> Curation:
    return _log(lake).latest()[1] or Curation()


def pin(lake: Lake, settings: Settings, phrase: str) -> Curation:
    """Give `phrase` a collection, whether or not any description uses it."""
    _refuse_people(settings, phrase)
    return _decide(lake, settings, phrase, lambda curation: curation.pinned.append(_name(phrase)))


def block(lake: Lake, settings: Settings, phrase: str) -> Curation:
    """Take away the collection of `phrase`, or, if it is a synonym, stop reading it as one."""
    return _decide(lake, settings, phrase, lambda curation: curation.blocked.append(_name(phrase)))


def merge(lake: Lake, settings: Settings, phrase: str, into: str) -> Curation:
    """Make `phrase`, with its synonyms, a synonym of `into`."""
    _refuse_people(settings, phrase, into)
    key = load_language(settings).key

    def add(curation: Curation) -> None:
        # No target is itself merged, so merges can be applied in any order and never form a circle.
        target = {key(variant): name for variant, name in curation.merged.items()}.get(key(into), _name(into))
        if key(target) == key(phrase):
            raise RoomlensError(f'"{into}" is already read as "{phrase}".')
        moved = [variant for variant, name in curation.merged.items() if key(name) == key(phrase)]
        curation.merged |= dict.fromkeys([*moved, _name(phrase)], target)

    return _decide(lake, settings, phrase, add)


def undo(lake: Lake, settings: Settings, phrase: str) -> Curation:
    """Take back the pin, block or merge of `phrase`."""
    if (curation := current(lake)).without(phrase, load_language(settings)) == curation:
        raise RoomlensError(f'"{phrase}" is not pinned, blocked or merged.')
    return _decide(lake, settings, phrase, lambda curation: None)


def _decide(lake: Lake, settings: Settings, phrase: str, add: Callable[[Curation], None]) -> Curation:
    """A decision replaces any earlier one about the same phrase."""
    number, latest = _log(lake).latest()
    curation = (latest or Curation()).without(_name(phrase), load_language(settings))
    add(curation)
    _log(lake).append(curation, after=number)
    return curation


def _name(phrase: str) -> str:
    if not any(letter.isascii() and letter.isalpha() for letter in phrase):
        raise RoomlensError(f'"{phrase}" is not a phrase: it has no English word.')
    return lower_case(phrase)


def _refuse_people(settings: Settings, *phrases: str) -> None:
    for phrase in filter(load_fair_housing(settings), phrases):
        raise RoomlensError(f'"{phrase}" is about who lives in a home, so fair housing rules out a collection for it.')


def _log(lake: Lake) -> Log[Curation]:
    return lake.log("curation", Curation)
