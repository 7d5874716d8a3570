"""The words by which text names a room. In *marked* text each name has given way to its room: "view of <kitchen>"."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from pyspark.sql import Column
from pyspark.sql import functions as F

from roomlens_jobs.settings import Settings
from roomlens_jobs.settings.section import Section
from roomlens_jobs.text.columns import lookup, rewritten
from roomlens_jobs.text.words import BREAK, Language, any_of
from roomlens_jobs.vocabulary import load_rooms, load_vocabulary

ROOM = r"<\w+>"


class _RoomNamesFile(Section):
    not_rooms: list[str]
    fixtures: list[str]
    counted: list[str]
    described_by: list[str]
    open_plan: list[str]
    short_names: dict[str, list[str]]
    names: dict[str, list[str]]


@dataclass(frozen=True)
class RoomNames:
    rooms: dict[str, str]  # by standard name; empty for a look-alike such as "patio door"
    fixtures: list[str]
    open_plan: list[str]
    short_names: dict[str, str]  # a pattern, by room
    home_size: str  # a pattern for "3 bed 2 bath", which names no one room

    @classmethod
    def load(cls, language: Language, settings: Settings) -> Self:
        """Each room of rooms.toml goes by its key, and by the names that room_names.toml gives it."""
        file, rooms = load_vocabulary("room_names", _RoomNamesFile, settings), load_rooms(settings)
        names = {room: [room, *file.names.get(room, [])] for room in rooms} | {"": file.not_rooms}
        short_names = {room: language.any_of(short) for room, short in file.short_names.items() if room in rooms}
        count = rf"(?:\b\d+(?: half)?|{language.any_of(language.numbers)}) {language.any_of(file.counted)}"
        # Neither "one of 2 bathrooms" nor "bedroom 2 bath" is a size.
        size = rf"(?<!of )(?<!of the )(?<!room )(?:{count} ?){{1,4}}(?<! )(?! {language.any_of(file.described_by)})"
        return cls(rooms_by_name(names, language), file.fixtures, file.open_plan, short_names, size)

    def head_room(self, standard_phrase: str) -> str | None:
        """The room that the phrase itself is: "covered porch" is a patio, and "kitchen island" is none."""
        words = standard_phrase.split()
        endings = (" ".join(words[start:]) for start in range(len(words)))
        return next((self.rooms[ending] or None for ending in endings if ending in self.rooms), None)

    def marked(self, standard_text: Column) -> Column:
        open_plan, listed = marks(self.open_plan), []
        for room, short in self.short_names.items():
            listed.append((rf"{short}(?= (?:and |, )?{open_plan})", f"<{room}>"))
            listed.append((rf"({open_plan} (?:and |, )?){short}(?=$| and| ,| with)", f"$1<{room}>"))
        return rewritten(marked(F.regexp_replace(standard_text, self.home_size, BREAK), self.rooms), listed)


def rooms_by_name(names: dict[str, list[str]], language: Language) -> dict[str, str]:
    return {language.standard(name): room for room, written in names.items() for name in written}


def marked(standard_text: Column, rooms: dict[str, str]) -> Column:
    """Put each name's room in its place. The longest name wins, so "pool table" is no pool."""
    pieces = F.split(F.regexp_replace(standard_text, any_of(rooms), "|$0|"), r"\|")
    mark = lookup({name: f"<{room}>" if room else name for name, room in rooms.items()})
    return F.array_join(F.transform(pieces, lambda piece, at: F.when(at % 2 == 1, mark[piece]).otherwise(piece)), "")


def marks(rooms: Iterable[str]) -> str:
    """A pattern for any of `rooms` in marked text."""
    return any_of(f"<{room}>" for room in rooms)


def rooms_in(marked_text: Column) -> Column:
    return F.array_distinct(F.regexp_extract_all(marked_text, F.lit(r"<(\w+)>"), 1))
