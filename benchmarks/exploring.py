"""Measure search, the index, teaching, styles and suggestions, on a scratch copy of a lake.

    python benchmarks/exploring.py LAKE DATA [search] [index] [teach] [styles] [suggest]

The lake holds DATA's `stays` and `houses`, and was made without their golden files.
"""

import csv
import shutil
import sys
import tempfile
from collections import defaultdict
from itertools import product
from pathlib import Path
from random import Random
from statistics import mean

import numpy as np
from pyarrow.parquet import read_table

import roomlens
from roomlens.explore.catalogue import PLACE, open_catalogue
from roomlens.explore.suggestions import ranked_terms
from roomlens.explore.wording import wording_of
from roomlens.output import Format, print_arrow
from roomlens_jobs.job import Job
from roomlens_jobs.spark import start_spark
from roomlens_jobs.stages.learn_suggestions import with_phrase_hidden
from roomlens_models.vectors import unpack


def golden(feed: Path) -> dict[str, dict[str, bool]]:
    judged: dict[str, dict[str, bool]] = defaultdict(dict)
    with (feed / "golden_features.csv").open() as file:
        for row in csv.DictReader(file):
            judged[row["phrase"]][row["photo"]] = row["present"] == "1"
    return judged


def search(lake: str, data: Path) -> None:
    """Precision in the first 20 judged photos. An answer that ends early is counted as wrong from there on."""
    for feed in ("houses", "stays"):
        precision = {}
        for phrase, judged in golden(data / feed).items():
            if sum(judged.values()) >= 30:
                found = roomlens.search(phrase, feed=feed, limit=500, lake=lake)["source"].to_pylist()
                precision[phrase] = sum([judged[source] for source in found if source in judged][:20]) / 20
        print(f"search, {feed}: {mean(precision.values()):.3f} {precision}")


def index(lake: str, data: Path) -> None:
    """Recall in the first 10, against the stored vectors searched exactly."""
    catalogue = open_catalogue(lake=lake)
    for encoder, table in zip(catalogue.encoders, ("vectors", "second_looks"), strict=False):
        rows = catalogue.snapshot.rows(
            f"""select distinct {PLACE[encoder]} as place, vector from {table} join {catalogue.served} using (photo_id)
                where encoder = $name order by 1""",
            name=encoder.name,
        )
        exact = unpack((row["vector"] for row in rows), encoder.dimensions)
        everywhere, by_text = np.ones(len(exact), bool), wording_of(catalogue).every_phrase(encoder).directions
        for kind, queries in (("texts", by_text), ("photos", exact[:: len(exact) // 200])):
            found = (catalogue.indexes[encoder].nearest(query, 10, everywhere) for query in queries)
            best = np.argsort(-queries @ exact.T)[:, :10]
            recall = mean(np.isin(truth, answer).mean() for truth, answer in zip(best, found, strict=True))
            print(f"index, {encoder.name}, {len(queries)} {kind} among {len(exact)} photos: recall@10 {recall:.3f}")


def best_labels(lake: str, photos: list[Path], task: str) -> list[list[str]]:
    labels = defaultdict(list)
    for row in roomlens.predict(*photos, lake=lake).to_pylist():
        if row["task"] == task:
            labels[row["photo"]].append(row["label"])
    return [labels[str(photo)] for photo in photos]


def teach(lake: str, data: Path) -> None:
    """Three draws of 20 examples a class. The other listings' photos that show one of the three are the test."""
    classes, shows = ("kitchen island", "hot tub", "fireplace"), defaultdict(list)
    for feed, name in product(("houses", "stays"), classes):
        for photo in (photo for photo, present in golden(data / feed)[name].items() if present):
            shows[data / feed / photo].append(name)
    truth = {photo: names[0] for photo, names in shows.items() if len(names) == 1}
    photos = roomlens.sql("from photos", lake=lake).to_pylist()
    listing = {data / row["feed"] / row["source"]: (row["feed"], row["listing_id"]) for row in photos}
    for seed in range(3):
        examples = {name: Random(seed).sample([p for p in truth if truth[p] == name], 20) for name in classes}
        roomlens.teach("amenity", examples, publish=False, lake=lake)
        seen = {listing[photo] for photos in examples.values() for photo in photos}
        test = [photo for photo in truth if listing[photo] not in seen]
        answers = zip(test, best_labels(lake, test, "amenity"), strict=True)
        print(f"teach, draw {seed}: {mean(labels[0] == truth[photo] for photo, labels in answers):.3f} of {len(test)}")
    roomlens.forget("amenity", publish=False, lake=lake)


def styles(lake: str, data: Path) -> None:
    test = sorted((data / "styles" / "test").glob("*/*"))
    for state in ("untaught", "taught"):
        if state == "taught":
            print_arrow(roomlens.teach("style", data / "styles" / "train", publish=False, lake=lake), Format.CSV)
        answers = list(zip(test, best_labels(lake, test, "style"), strict=True))
        top1, top3 = (mean(photo.parent.name in labels[:top] for photo, labels in answers) for top in (1, 3))
        print(f"styles, {state}: top-1 {top1:.3f}, top-3 {top3:.3f} of {len(test)}")


def suggest(lake: str, data: Path) -> None:
    """With the large set of descriptions added. `suggest` itself also weighs what a short text means."""
    (feed := Path(lake).with_name("descriptions")).mkdir()
    listings = shutil.copy(data / "text" / "descriptions.parquet", feed / "listings.parquet")
    shutil.copy(min((data / "stays" / "photos").iterdir()), feed / "one.jpg")  # a feed with no photo is refused
    (feed / "photos.csv").write_text(f"listing_id,photo\n{read_table(listings)['listing_id'][0]},one.jpg\n")
    roomlens.run(feed, lake=lake)
    print_arrow(roomlens.sql("select * exclude (weights) from suggesters", lake=lake), Format.CSV)
    catalogue = open_catalogue(lake=lake)
    job = Job(start_spark(catalogue.settings), catalogue.settings, catalogue.lake, release=catalogue.snapshot.manifest)
    examples = with_phrase_hidden(job.live("phrases"), job.live("mentions"), wording_of(catalogue).language)
    test = [one for one in examples if one.is_held_out and any(map(str.isalnum, one.text))][:1000]
    top1 = mean(ranked_terms(catalogue, one.text).most_common(1)[0][0] == one.term for one in test)
    print(f"suggest: top-1 {top1:.3f} of {len(test)}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        copy = str(shutil.copytree(sys.argv[1], Path(scratch) / "lake"))
        for measure in (search, index, teach, styles, suggest):
            if measure.__name__ in sys.argv[3:] or not sys.argv[3:]:
                measure(copy, Path(sys.argv[2]).resolve())
