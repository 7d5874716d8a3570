"""Find each phrase in each description, and judge whether the home is said to have it."""

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from roomlens_jobs.changes import Stale, changed
from roomlens_jobs.job import Job, Result
from roomlens_jobs.plan.declarations import LISTING
from roomlens_jobs.text.assertions import AssertionRules
from roomlens_jobs.text.columns import with_steps
from roomlens_jobs.text.room_names import ROOM, RoomNames, rooms_in
from roomlens_jobs.text.sentences import occurrences
from roomlens_jobs.text.words import load_language


def run(job: Job, listings: DataFrame, phrases: DataFrame) -> Result:
    language = load_language(job.settings)
    wanted = phrases.where("is_collection").select("phrase", "synonyms").collect()
    stale = Stale.of(job, changed(listings.select(*LISTING, "title", "description"), job.live("listings"), *LISTING))
    found = occurrences(stale.to_redo(listings), {row.phrase: row.synonyms for row in wanted}, language)
    judged = AssertionRules.load(language, job.settings).with_doubt(found)
    placed = with_named_rooms(judged, RoomNames.load(language, job.settings))

    # A sentence may use a phrase twice ("a pool and a pool table"). Null sorts first, so an assertion wins.
    best = placed.groupBy("feed", "listing_id", "phrase", "sentence").agg(
        F.min(F.struct("doubt", "rooms")).alias("use")
    )
    mentions = best.select(
        "feed", "listing_id", "phrase", "sentence", F.isnull("use.doubt").alias("asserted"), "use.doubt", "use.rooms"
    )
    return stale.result(listings, mentions=mentions)


def with_named_rooms(found: DataFrame, names: RoomNames) -> DataFrame:
    """The likeliest comes first: the room that the thing is said to be in, or else the last one named before it."""
    # A phrase that is itself a room's name ("hot tub") does not say where it is.
    before = F.regexp_replace(names.marked(F.concat_ws(" ", "before", "form")), f"{ROOM}$", "")
    after = F.col("marked_after")
    said_to_be_in = F.regexp_extract(after, rf"^(?:in|on|throughout) (?:\w+ ){{0,2}}{ROOM}", 0)
    named = F.concat(rooms_in(said_to_be_in), F.reverse(rooms_in(before)), rooms_in(after))
    fixtures_last = F.array_union(F.array_except("named", F.lit(names.fixtures).cast("array<string>")), "named")
    return with_steps(found, marked_after=names.marked(F.col("after")), named=named, rooms=fixtures_last)
