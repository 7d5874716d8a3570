"""Find each phrase in each description, and judge whether the home is said to have it."""

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from roomlens_jobs.job import Job, Result
from roomlens_jobs.text.assertions import AssertionRules
from roomlens_jobs.text.room_names import RoomNames, rooms_in
from roomlens_jobs.text.sentences import occurrences
from roomlens_jobs.text.words import load_language


def run(job: Job, listings: DataFrame, phrases: DataFrame) -> Result:
    language = load_language(job.settings)
    wanted = phrases.where("is_collection").select("phrase", "synonyms").collect()
    found = occurrences(listings, {row.phrase: row.synonyms for row in wanted}, language)
    judged = AssertionRules.load(language, job.settings).with_doubt(found)
    placed = judged.withColumn("rooms", named_rooms(RoomNames.load(language, job.settings)))

    # A sentence may use a phrase twice ("a pool and a pool table"). Null sorts first, so an assertion wins.
    best = placed.groupBy("feed", "listing_id", "phrase", "sentence").agg(
        F.min(F.struct("doubt", "rooms")).alias("use")
    )
    mentions = best.select(
        "feed", "listing_id", "phrase", "sentence", F.isnull("use.doubt").alias("asserted"), "use.doubt", "use.rooms"
    )
    return Result({"mentions": mentions}, rows_in=listings.count())


def named_rooms(names: RoomNames) -> Column:
    return rooms_in(names.marked(F.concat_ws(" ", "before", "form", "after")))
