"""Whether a sentence that uses a phrase says that the home has the thing."""

from dataclasses import dataclass
from typing import Literal, Self

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from roomlens_jobs.settings import Settings
from roomlens_jobs.settings.section import Section
from roomlens_jobs.text.columns import with_steps
from roomlens_jobs.text.words import Language
from roomlens_jobs.vocabulary import load_vocabulary

Doubt = Literal["another_thing", "negated", "hypothetical", "shared", "nearby"]


class _Cues(Section):
    just_before: tuple[str, ...] = ()
    before: tuple[str, ...] = ()
    just_after: tuple[str, ...] = ()
    after: tuple[str, ...] = ()
    anywhere: tuple[str, ...] = ()


class _MentionsFile(Section):
    turns: list[str]
    idioms: list[str]
    amenities: list[str]
    own: list[str]
    look_alikes: list[str]
    senses: dict[str, list[str]]
    doubts: dict[Doubt, _Cues]


@dataclass(frozen=True)
class AssertionRules:
    """They read the `before`, `form` and `after` of `sentences.occurrences`."""

    file: _MentionsFile
    language: Language

    @classmethod
    def load(cls, language: Language, settings: Settings) -> Self:
        return cls(load_vocabulary("mentions", _MentionsFile, settings), language)

    def with_doubt(self, occurrences: DataFrame) -> DataFrame:
        """Add the first `doubt` that the sentence casts, or null if it asserts the phrase."""
        any_of = self.language.any_of
        # The phrase stands as "@", so that one pattern can say where a cue must be.
        around = F.regexp_replace(F.concat_ws(" ", "before", F.lit("@"), "after"), any_of(self.file.idioms), "~")
        context = F.col("context")
        is_own = context.rlike(rf"{any_of(self.file.own)} (?:[^ ,]+ ){{0,2}}@")
        may_be_public = F.col("form").rlike(any_of(self.file.amenities)) & ~is_own

        doubt = F.when(self.is_another_thing(), "another_thing")
        for name, cues in self.file.doubts.items():
            from_afar = context.rlike(self._from_afar(cues))
            if name in ("shared", "nearby"):
                from_afar &= may_be_public
            beside = context.rlike(f"{any_of(cues.just_before)} @|@ {any_of(cues.just_after)}")
            doubt = doubt.when(beside | from_afar, name)
        return with_steps(occurrences, context=around).withColumn("doubt", doubt).drop("context")

    def is_another_thing(self) -> Column:
        """The words are part of a look-alike ("pool table"), or have another of their senses ("Whidbey Island")."""
        form = F.col("form")
        near = F.concat_ws(" ", F.substring_index("before", " ", -2), form, F.substring_index("after", " ", 2))
        look_alikes = F.regexp_extract_all(near, F.lit(self.language.any_of(self.file.look_alikes)), 0)
        another = F.exists(look_alikes, lambda longer: longer.contains(form) & (longer != form))
        for word, company in self.file.senses.items():
            in_company = F.concat_ws(" , ", "before", "after").rlike(self.language.any_of(company))
            another |= (form == self.language.standard(word)) & ~in_company
        return another

    def _from_afar(self, cues: _Cues) -> str:
        any_of = self.language.any_of
        word = rf"(?:(?!{any_of(self.file.turns)})[^ ,@]+ )"
        # "Room for a shop, barn or pool" reaches along its list. "No carpet, hardwood floors" stops at the comma.
        in_clause = rf"{word}{{0,5}}@"
        in_list = (
            rf"(?:{word}{{1,3}}, ){{1,4}}(?:{word}{{0,2}}or {word}{{0,2}}@|{word}{{0,2}}@ (?:, {word}{{0,2}})*or )"
        )
        before = rf"{any_of(cues.before)} (?:{in_clause}|{in_list})"
        after = rf"@ (?:, |{word}{{0,4}}){any_of(cues.after)}"
        return f"{before}|{after}|{any_of(cues.anywhere)}"
