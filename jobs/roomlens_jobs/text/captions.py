"""The rules that read a caption, or a feed's room tag, for the room that the photo shows."""

from dataclasses import dataclass
from itertools import chain
from typing import Self

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from roomlens_jobs.settings import Settings
from roomlens_jobs.settings.section import Section
from roomlens_jobs.text.columns import lookup, rewritten, standard, with_steps
from roomlens_jobs.text.room_names import ROOM, RoomNames, marked, marks, rooms_by_name, rooms_in
from roomlens_jobs.text.words import Language, load_language, plain
from roomlens_jobs.vocabulary import Room, load_rooms, load_vocabulary

_FILE_NAME = r"(?i)\.(jpe?g|png|webp|heic|gif|tiff?)\s*$"
_REVIEW = '^\\s*["“].{20,}["”]|[⭐★]{3}'
_LONGEST_CAPTION = 300


class _Cues(Section):
    """captions.toml"""

    vantage_points: list[str]
    neighbours: list[str]
    details: list[str]
    lead_ins: list[str]
    idioms: list[str]
    slogans: list[str]
    homes: list[str]
    outdoors: list[str]
    interiors: list[str]
    thresholds: list[str]
    alone: dict[str, list[str]]
    endings: dict[str, list[str]]
    contents: dict[str, list[str]]


@dataclass(frozen=True)
class CaptionRules:
    cues: _Cues
    rooms: dict[str, Room]
    names: RoomNames
    language: Language

    @classmethod
    def load(cls, settings: Settings) -> Self:
        language = load_language(settings)
        cues = load_vocabulary("captions", _Cues, settings)
        return cls(cues, load_rooms(settings), RoomNames.load(language, settings), language)

    def tagged_room(self, tag: Column) -> Column:
        """The room of a RESO `ImageOf` value, with or without its spaces, or of a room's name. Otherwise null."""
        image_of = {plain(value): name for name, room in self.rooms.items() for value in room.image_of}
        rooms = {tag.replace(" ", ""): room for tag, room in (self.names.rooms | image_of).items() if room}
        rooms.pop("other", None)
        letters = F.regexp_replace(F.lower(tag), "[^a-z]", "")
        return F.coalesce(lookup(rooms)[letters], lookup(rooms)[F.regexp_replace(letters, "s$", "")])

    def with_rooms(self, photos: DataFrame) -> DataFrame:
        """Add the `rooms` that `caption` gives and the `rule` that found them, or none and the reason to abstain."""
        any_of, cues = self.language.any_of, self.cues
        text, with_marks, named, implied = F.col("text"), F.col("marked"), F.col("named"), F.col("implied")
        abstain = F.array()
        verdict = _first_that_applies(
            ("slogan", text.rlike(any_of(cues.slogans)) | F.col("caption").rlike(_REVIEW), abstain),
            ("whole_caption", F.isnotnull("alone"), F.array("alone")),
            ("too_many_rooms", (F.size(named) > 3) | ((F.size(named) == 0) & (F.size(implied) > 1)), abstain),
            ("contents", (F.size(named) == 0) & (F.size(implied) == 1), implied),
            ("contents_against_subject", (F.size(implied) > 0) & ~F.arrays_overlap(named, implied), abstain),
            ("several_rooms", F.size(named) > 1, named),
            ("file_name", (F.size(named) == 1) & F.col("caption").rlike(_FILE_NAME), named),
            ("subject", F.size(named) == 1, named),
            ("vantage_point", with_marks.rlike(f"{any_of(cues.vantage_points)}[^,]*{ROOM}"), abstain),
            ("neighbour", with_marks.rlike(ROOM), abstain),
            ("place_name", F.isnotnull("ending"), F.array("ending")),
            ("no_room", F.lit(True), abstain),
        )
        return with_steps(self._with_clues(photos), verdict=verdict).select(*photos.columns, "verdict.*")

    def _with_clues(self, photos: DataFrame) -> DataFrame:
        any_of, cues = self.language.any_of, self.cues
        spaced = F.regexp_replace(F.left("caption", F.lit(_LONGEST_CAPTION)), "(?<=[a-z])(?=[A-Z])", " ")
        # "View from the kitchen" says where the camera stood, and "steps to the pool" what lies out of sight.
        in_sight = F.regexp_replace("marked", f"{any_of(cues.vantage_points + cues.neighbours)}[^,]*", "")
        subject = F.regexp_replace(in_sight, f"{any_of(cues.details)}[^,]*", "")
        before_any_room = F.regexp_replace(in_sight, f"(?:^|,)[^,]*{ROOM}.*", "")
        bare = F.trim(F.regexp_replace("text", r"\bthe |[\d,]|\bjpe?g\b", ""))
        last_word = F.regexp_extract(F.trim(subject), r"^(?:\w+ ){0,3}([a-z]+)[ ,\d]*$", 1)
        return with_steps(
            photos,
            text=standard(spaced, self.language),
            marked=self._marked(F.col("text")),
            named=self._leading_rooms(subject),
            implied=rooms_in(marked(before_any_room, self._by_name(cues.contents))),
            alone=lookup(self._by_name(cues.alone))[bare],
            ending=lookup(self._by_name(cues.endings))[last_word],
        )

    def _marked(self, text: Column) -> Column:
        """The caption with its rooms marked, and "~" for the words that would hide its subject."""
        any_of, cues = self.language.any_of, self.cues
        open_plan, outdoors = marks(self.names.open_plan), marks(set(cues.outdoors) - {"view"})
        few_words = r"(?:[^ <,]+ ){0,3}"
        seen_from = rf"{any_of(cues.vantage_points)} {few_words}{ROOM}"
        indoors = any_of(
            [*cues.interiors, *chain(*(things for room, things in cues.contents.items() if room != "view"))]
        )
        return rewritten(
            self.names.marked(F.regexp_replace(text, any_of(cues.idioms), "~")),
            [
                (rf"{ROOM}(?= {any_of(cues.homes + cues.thresholds)})", "~"),  # "garden flat"
                (rf"(?:<view>|looking) {seen_from} (?=(?:in)?to |of )", "<view> "),  # "view from hall into kitchen"
                (rf"(?:<view> (?:of|into|to|toward)|{any_of(cues.lead_ins)}) (?={few_words}(?:{ROOM}|{indoors}))", ""),
                (rf"({open_plan}|<bathroom>|<exterior>) <view>", "$1"),
                (rf"{ROOM} <view>", "~"),  # "balcony view" may be of the balcony or from it
                (rf"(?<=outdoor |outside ){open_plan}", "<patio>" if "patio" in self.rooms else "~"),
                (rf"({outdoors}) {open_plan}|{open_plan} {few_words}(?:on|in|by) {few_words}({outdoors})", "$1$2"),
            ],
        )

    def _leading_rooms(self, subject: Column) -> Column:
        """The first room that is named, and those listed with it that one photo could show as well."""
        open_plan, outdoors = marks(self.names.open_plan), marks(self.cues.outdoors)
        # In "basement bedroom" the last word is the subject, whereas a "kitchen diner" is both.
        compounds = [(rf"({open_plan}) (?:, )?(?={open_plan})", "$1 and "), (rf"{ROOM} (?:\d )?(?={ROOM})", "")]
        and_also = r" (?:room |area |space )?(?:, )?and (?:[^ <,]+ ){0,2}"
        listed = rf"{open_plan}(?:{and_also}{open_plan})*|{outdoors}(?:{and_also}{outdoors})*|{ROOM}"
        return rooms_in(F.regexp_extract(rewritten(subject, compounds), listed, 0))

    def _by_name(self, names: dict[str, list[str]]) -> dict[str, str]:
        known = {room: same for room, same in names.items() if room in self.rooms or not room}
        return rooms_by_name(known, self.language)


def _first_that_applies(*rules: tuple[str, Column, Column]) -> Column:
    verdicts = (
        F.when(applies, F.struct(F.lit(rule).alias("rule"), rooms.cast("array<string>").alias("rooms")))
        for rule, applies, rooms in rules
    )
    return F.coalesce(*verdicts)
