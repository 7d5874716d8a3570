"""Find the key phrases of the descriptions, and learn which room each belongs in."""

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from roomlens_jobs.job import Job, Result
from roomlens_jobs.settings.section import Section
from roomlens_jobs.text.sentences import occurrences
from roomlens_jobs.text.words import Language
from roomlens_jobs.vocabulary import load_vocabulary


class Feature(Section):
    rooms: list[str] = []
    synonyms: list[str] = []


def run(job: Job, listings: DataFrame, golden_labels: DataFrame) -> Result:
    language = load_vocabulary("language", Language, job.settings)
    features = load_vocabulary("features", dict[str, Feature], job.settings)
    golden = sorted(row.label for row in golden_labels.where("task = 'feature'").select("label").distinct().collect())
    for name in golden:
        same = next((old for old, feature in features.items() if name in (old, *feature.synonyms)), None)
        features[name] = features.pop(same) if same else Feature()
    rows = [(name, f.synonyms, f.rooms, "golden" if name in golden else "built_in") for name, f in features.items()]
    phrases = job.spark.createDataFrame(
        rows, "phrase string, synonyms array<string>, rooms array<string>, origin string"
    )
    found = occurrences(
        listings, ((name, form) for name, f in features.items() for form in [name, *f.synonyms]), language
    )
    counts = found.groupBy("phrase").agg(F.count_distinct("feed", "listing_id").alias("listings"))
    unscored = {"phraseness": F.lit(0.0), "informativeness": F.lit(0.0), "is_collection": F.lit(True)}
    counted = phrases.join(counts, "phrase", "left").fillna({"listings": 0}).withColumns(unscored)
    return Result({"phrases": counted}, rows_in=listings.count())
