"""Turn captions and room tags into weak room labels."""

from dataclasses import replace

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from roomlens_jobs.changes import Stale, changed
from roomlens_jobs.job import Job, Result
from roomlens_jobs.plan.declarations import LISTING
from roomlens_jobs.text.captions import CaptionRules
from roomlens_jobs.text.columns import spread


def run(job: Job, photo_refs: DataFrame) -> Result:
    rules = CaptionRules.load(job.settings)
    described = with_words(photo_refs)
    stale = Stale.of(job, changed(described, with_words(job.live("photo_refs")), *LISTING))
    captioned = rules.with_rooms(spread(stale.to_redo(described)).fillna({"caption": ""}))
    judged = weighed_against_tags(captioned, rules).drop("caption", "room_tag").cache()

    outcomes = judged.groupBy("rule", (F.size("rooms") > 0).alias("labelled")).count().orderBy("rule").collect()
    if coverage := [f"{row.rule} {row['count']:,}" for row in outcomes if row.labelled]:
        job.notify(f"Photos labelled, by rule: {', '.join(coverage)}")
    labels = judged.select("feed", "listing_id", "source", F.explode("rooms").alias("room"), "rule")
    abstained = {row.rule: row["count"] for row in outcomes if not row.labelled}
    return replace(stale.result(described, caption_labels=labels), dropped=abstained)


def with_words(photo_refs: DataFrame) -> DataFrame:
    described = photo_refs.where(F.coalesce("caption", "room_tag").isNotNull())
    return described.select(*LISTING, "source", "caption", "room_tag")


def weighed_against_tags(captioned: DataFrame, rules: CaptionRules) -> DataFrame:
    """A feed's own tag gives the room, unless the caption gives only other rooms: then neither is believed."""
    tagged = rules.tagged_room(F.col("room_tag"))
    conflict = (F.size("rooms") > 0) & ~F.array_contains("rooms", tagged)
    rule = F.when(tagged.isNull(), F.col("rule")).when(conflict, F.concat(F.lit("tag_against_"), "rule"))
    rooms = F.when(tagged.isNull(), F.col("rooms")).when(conflict, F.array())
    return captioned.withColumns({"rule": rule.otherwise("feed_tag"), "rooms": rooms.otherwise(F.array(tagged))})
