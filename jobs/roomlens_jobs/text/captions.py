"""The rules that read a caption for the room that its photo shows."""

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from roomlens_jobs.settings.section import Section
from roomlens_jobs.text.room_names import RoomNames
from roomlens_jobs.text.words import Language


class CaptionRules(Section):
    """captions.toml"""

    vantage_points: list[str]
    neighbours: list[str]
    details: list[str]
    lead_ins: list[str]
    slogans: list[str]
    homes: list[str]
    contents: dict[str, list[str]]


def split_camel_case(text: Column) -> Column:
    return F.regexp_replace(text, "(?<=[a-z])(?=[A-Z])", " ")


def with_caption_rooms(photos: DataFrame, rules: CaptionRules, names: RoomNames, language: Language) -> DataFrame:
    """Add `rooms` and the `rule` that found them, or no rooms and the reason for abstaining."""
    text = F.regexp_replace(
        language.standard_column(split_camel_case(F.col("caption"))), language.any_of(rules.lead_ins), ""
    )
    aside = language.any_of(rules.vantage_points + rules.neighbours + rules.details)
    subject = F.regexp_replace("text", f"{aside}[^,]*", "")
    read = photos.withColumn("text", text).withColumn("subject", subject)
    named = read.withColumn("named", F.array_distinct(names.named_in(F.col("subject"))))
    is_slogan = F.col("text").rlike(language.any_of(rules.slogans))
    rule = (
        F.when(is_slogan, "slogan")
        .when(F.size("named") == 0, "no_room")
        .when(F.size("named") == 1, "subject")
        .otherwise("several_rooms")
    )
    return named.withColumns({"rule": rule, "rooms": F.when(~is_slogan, F.col("named")).otherwise(F.array())})
