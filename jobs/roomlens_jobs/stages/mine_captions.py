"""Turn captions and room tags into weak room labels."""

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from roomlens_jobs.job import Job, Result
from roomlens_jobs.text.captions import CaptionRules


def run(job: Job, photo_refs: DataFrame) -> Result:
    rules = CaptionRules.load(job.settings)
    described = photo_refs.where(F.coalesce("caption", "room_tag").isNotNull())
    judged = weighed_against_tags(rules.with_rooms(described.fillna({"caption": ""})), rules)

    outcomes = judged.groupBy("rule", (F.size("rooms") > 0).alias("labelled")).count().orderBy("rule").collect()
    if coverage := [f"{row.rule} {row['count']:,}" for row in outcomes if row.labelled]:
        job.notify(f"Photos labelled, by rule: {', '.join(coverage)}")
    labels = judged.select("feed", "listing_id", "source", F.explode("rooms").alias("room"), "rule")
    return Result(
        {"caption_labels": labels},
        rows_in=sum(row["count"] for row in outcomes),
        dropped={row.rule: row["count"] for row in outcomes if not row.labelled},
    )


def weighed_against_tags(captioned: DataFrame, rules: CaptionRules) -> DataFrame:
    """A feed's own tag gives the room, unless the caption gives only other rooms: then neither is believed."""
    tagged = rules.tagged_room(F.col("room_tag"))
    conflict = (F.size("rooms") > 0) & ~F.array_contains("rooms", tagged)
    rule = F.when(tagged.isNull(), F.col("rule")).when(conflict, F.concat(F.lit("tag_against_"), "rule"))
    rooms = F.when(tagged.isNull(), F.col("rooms")).when(conflict, F.array())
    return captioned.withColumns({"rule": rule.otherwise("feed_tag"), "rooms": rooms.otherwise(F.array(tagged))})
