"""Measure the text stages against labelled captions and sentences, and list the leading collection phrases.

    uv run python benchmarks/text_quality.py DATA [--errors] [--skip-phrases]

DATA holds captions.csv (caption, rooms), mentions.csv (sentence, phrase, home_has_it, rooms) and
descriptions.parquet (listing_id, description). Each labelled file is split in two by a hash of its text, and
`--errors` shows mistakes of the development half only, so that the other half stays a fair test.
"""

import argparse
import re
import tempfile
import time
import zlib
from pathlib import Path

import pandas as pd
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from roomlens_jobs.job import Job
from roomlens_jobs.lake import Lake
from roomlens_jobs.settings import Settings, load_settings
from roomlens_jobs.spark import start_spark
from roomlens_jobs.stages import find_mentions, mine_captions, mine_phrases
from roomlens_jobs.tables import empty_table, table_of
from roomlens_jobs.vocabulary import vocabulary_file

# The labels use fewer rooms than Roomlens does. Any room that is not here is their "other".
LABELLED_ROOMS = {
    *("bedroom", "bathroom", "kitchen", "living_room", "dining_room", "office", "game_room", "hallway"),
    *("pool", "view", "exterior", "patio", "garden"),
}
COARSER = {"balcony": "patio", "stairs": "hallway"}


def labelled(file: Path, text: str) -> pd.DataFrame:
    rows = pd.read_csv(file, keep_default_na=False)
    half = rows[text].map(lambda words: "held out" if zlib.crc32(words.encode()) % 2 else "development")
    return rows.assign(half=half, listing_id=rows.index.astype(str))


def as_feed(job: Job, rows: pd.DataFrame, *missing: str) -> DataFrame:
    nulls = {name: F.lit(None).cast("string") for name in missing}
    return job.spark.createDataFrame(rows).withColumns({"feed": F.lit("benchmark"), **nulls})


def judge_captions(job: Job, data: Path) -> pd.DataFrame:
    captions = labelled(data / "captions.csv", "caption")
    photos = as_feed(job, captions[["listing_id", "caption"]].assign(source="photo"), "room_tag")
    labels = mine_captions.run(job, photos).tables["caption_labels"].toPandas()
    judged = captions.merge(labels, on="listing_id", how="left")
    coarse = judged.room.replace(COARSER).map(lambda room: room if room in LABELLED_ROOMS else "other")
    is_implied = [room in rooms.split(";") for room, rooms in zip(coarse, judged.rooms, strict=True)]
    return judged.assign(given=judged.room.notna(), right=judged.room.notna() & pd.Series(is_implied))


def caption_figures(judged: pd.DataFrame) -> dict[str, float]:
    """The strict figures also count labels of rooms that the file lacks, and captions that imply such a room."""
    comparable = judged.room.replace(COARSER).isin(LABELLED_ROOMS)
    implying = judged[~judged.rooms.isin(["unknown", "other"])]
    return {
        "labels": comparable.sum(),
        "precision": judged.right[comparable].mean(),
        "captions": implying.listing_id.nunique(),
        "coverage": implying.groupby("listing_id").right.any().mean(),
        "strict precision": judged.right.sum() / judged.given.sum(),
        "strict coverage": judged[judged.rooms != "unknown"].groupby("listing_id").right.any().mean(),
    }


def judge_mentions(job: Job, data: Path) -> pd.DataFrame:
    """Each sentence is a description, and each phrase a golden feature."""
    sentences = labelled(data / "mentions.csv", "sentence")
    golden = table_of(job.spark, "golden_labels", [{"task": "feature", "label": p} for p in sentences.phrase.unique()])
    phrases = mine_phrases.run(job, empty_table(job.spark, "listings"), golden).tables["phrases"]
    listings = as_feed(job, sentences[["listing_id"]].assign(description=sentences.sentence), "title")
    mentions = find_mentions.run(job, listings, phrases).tables["mentions"].toPandas()
    found = mentions.groupby(["listing_id", "phrase"]).agg(asserted=("asserted", "any"), doubt=("doubt", "first"))
    judged = sentences.join(found, on=["listing_id", "phrase"])
    return judged.assign(asserted=judged.asserted.eq(True), home_has_it=judged.home_has_it == 1)


def mention_figures(judged: pd.DataFrame) -> dict[str, float]:
    right = (judged.asserted & judged.home_has_it).sum()
    return {
        "sentences": len(judged),
        "precision": right / judged.asserted.sum(),
        "recall": right / judged.home_has_it.sum(),
    }


def show_phrases(job: Job, data: Path) -> None:
    listings = as_feed(
        job, pd.read_parquet(data / "descriptions.parquet", columns=["listing_id", "description"]), "title"
    )
    started = time.perf_counter()
    phrases = mine_phrases.run(job, listings, empty_table(job.spark, "golden_labels")).tables["phrases"].toPandas()
    collections = phrases[phrases.is_collection].sort_values("rank")
    print(f"\n{len(collections)} collections among {len(phrases)} phrases, in {time.perf_counter() - started:.0f} s")
    print(collections.head(100).to_string(columns=["phrase", "listings", "origin", "rooms"], index=False))
    print(collections.set_index("phrase").rooms[["granite countertops", "soaking tub", "chandelier"]].to_string())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--errors", action="store_true", help="show the development half's mistakes")
    parser.add_argument("--skip-phrases", action="store_true", help="do not mine the descriptions")
    arguments = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        # The built-in features lose their rooms, so any room that is shown was learned.
        features = vocabulary_file("features", Settings()).read_text()
        Path(folder, "features.toml").write_text(re.sub(r"rooms = \[.*?\]", "rooms = []", features))
        settings = load_settings(lake=folder, vocabulary=folder)
        job = Job(start_spark(settings), settings, Lake.open(folder, create=True))
        captions, mentions = judge_captions(job, arguments.data), judge_mentions(job, arguments.data)
        for title, judged, figures in (
            ("Captions", captions, caption_figures),
            ("Mentions", mentions, mention_figures),
        ):
            halves = {half: figures(rows) for half, rows in judged.groupby("half")} | {"all": figures(judged)}
            print(f"\n{title}\n{pd.DataFrame(halves).T.round(3).to_string()}")
        print(f"\n{captions.groupby('rule').right.agg(labels='size', precision='mean').round(3)}")
        if arguments.errors:
            wrong = captions[
                (captions.half == "development") & ~captions.right & (captions.given | (captions.rooms != "unknown"))
            ]
            print(wrong.to_csv(columns=["caption", "rooms", "room", "rule"], index=False))
            wrong = mentions[(mentions.half == "development") & (mentions.asserted != mentions.home_has_it)]
            print(wrong.to_csv(columns=["phrase", "home_has_it", "doubt", "sentence"], index=False))
        if not arguments.skip_phrases:
            show_phrases(job, arguments.data)


if __name__ == "__main__":
    main()
