"""Find each phrase in each description, and judge whether the home is said to have it."""

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from roomlens_jobs.job import Job, Result
from roomlens_jobs.text.room_names import RoomNames
from roomlens_jobs.text.sentences import occurrences
from roomlens_jobs.text.words import Language
from roomlens_jobs.vocabulary import load_vocabulary


def run(job: Job, listings: DataFrame, phrases: DataFrame) -> Result:
    language = load_vocabulary("language", Language, job.settings)
    names = RoomNames.load(language, job.settings)
    wanted = phrases.where("is_collection").select("phrase", "synonyms").collect()
    found = occurrences(
        listings, ((row.phrase, name) for row in wanted for name in [row.phrase, *row.synonyms]), language
    )
    mentions = found.groupBy("feed", "listing_id", "phrase", "sentence").agg(
        F.bool_or(~F.col("before").rlike(r"\b(no|not|without|community|room for)( \w+)?$")).alias("asserted"),
        F.min(F.array_distinct(names.named_in(F.concat_ws(" , ", "before", "after")))).alias("rooms"),
    )
    return Result({"mentions": mentions}, rows_in=listings.count())
