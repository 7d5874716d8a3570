"""The words by which text names a room."""

from dataclasses import dataclass
from typing import Self

from pyspark.sql import Column
from pyspark.sql import functions as F

from roomlens_jobs.settings import Settings
from roomlens_jobs.settings.section import Section
from roomlens_jobs.text.words import Language, any_of, lookup
from roomlens_jobs.vocabulary import load_rooms, load_vocabulary


class _RoomNamesFile(Section):
    not_rooms: list[str]
    names: dict[str, list[str]]


@dataclass(frozen=True)
class RoomNames:
    rooms: dict[str, str]  # by standard name; empty for a look-alike such as "patio door"

    @classmethod
    def load(cls, language: Language, settings: Settings) -> Self:
        """Each room of rooms.toml goes by its key, and by the names that room_names.toml gives it."""
        file = load_vocabulary("room_names", _RoomNamesFile, settings)
        names = {room: [room, *file.names.get(room, [])] for room in load_rooms(settings)}
        return cls.of(names | {"": file.not_rooms}, language)

    @classmethod
    def of(cls, names: dict[str, list[str]], language: Language) -> Self:
        return cls({language.standard(name): room for room, written in names.items() for name in written})

    @property
    def pattern(self) -> str:
        return any_of(name for name, room in self.rooms.items() if room)

    def named_in(self, standard_text: Column) -> Column:
        """The rooms, in the order in which they are named. The longest name wins: "pool table" is no pool."""
        names = F.regexp_extract_all(standard_text, F.lit(any_of(self.rooms)), 0)
        rooms = lookup(self.rooms)
        return F.array_remove(F.transform(names, lambda name: rooms[name]), "")
