"""How good a release is, on the golden labels that chose none of its thresholds."""

import base64
from collections import Counter, defaultdict
from dataclasses import dataclass
from importlib.resources import files
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from jinja2 import Environment, PackageLoader

from roomlens.evaluation.measures import Judged
from roomlens.queries import open_snapshot
from roomlens.snapshot import Snapshot
from roomlens_jobs.errors import RoomlensError
from roomlens_jobs.lake import thumbnail_path
from roomlens_jobs.plan.declarations import TUNING_HALF

Row = dict[str, Any]

PRECISION = 0.95
_MISTAKES = 4


@dataclass(frozen=True)
class Section:
    """One room or phrase in the report."""

    figures: Row
    curve: list[tuple[float, float]]
    by_feed: dict[str, Judged]
    wrongly_chosen: list[Row]
    missed: list[Row]


def evaluate(report: str | Path | None = None, *, release: int | None = None, **settings: Any) -> pa.Table:
    """A row for each judged room and phrase. With `report`, also write a page that stands alone, photos included."""
    snapshot = open_snapshot(release=release, **settings)
    query = files(__name__).joinpath("judged.sql").read_text("utf-8")
    rows = snapshot.rows(query.replace("is_tuning_half(feed, listing_id)", TUNING_HALF))
    labels = (list(group) for _, group in groupby(rows, lambda row: (row["task"], row["label"])))
    sections = [_section(label) for label in labels if any(row["present"] for row in label)]
    if not sections:
        raise RoomlensError(
            "There is nothing to measure. Add golden_rooms.csv or golden_features.csv to a feed, with photos of "
            "several listings marked present: half of the listings choose thresholds and are not reported on."
        )
    if report:
        Path(report).write_text(_render(snapshot, sections, _confusion(rows)), encoding="utf-8")
    return pa.Table.from_pylist([section.figures for section in sections])


def _section(rows: list[Row]) -> Section:
    score, chosen, present, listing, feed = (
        np.array([row[column] for row in rows]) for column in ("score", "chosen", "present", "listing", "feed")
    )
    judged = Judged(score, chosen, present, listing)
    low, high = judged.recall_interval(PRECISION)
    figures = {name: rows[0][name] for name in ("task", "label", "threshold")} | {
        "positives": int(present.sum()),
        "precision": judged.precision,
        "recall": judged.recall,
        "recall_at_95": judged.recall_at(PRECISION),
        "low": low,
        "high": high,
    }
    surest_first = sorted(rows, key=lambda row: -row["score"])
    return Section(
        figures,
        curve=list(zip(*judged.curve(), strict=True)),
        by_feed={name: judged.where(feed == name) for name in sorted(set(feed))},
        wrongly_chosen=[row for row in surest_first if row["chosen"] and not row["present"]][:_MISTAKES],
        missed=[row for row in reversed(surest_first) if row["present"] and not row["chosen"]][:_MISTAKES],
    )


def _confusion(rows: list[Row]) -> dict[str, Counter[str]]:
    """For each true room, the best-scoring judged room of its photos. Any of a photo's true rooms counts as right."""
    by_photo = defaultdict(list)
    for row in rows:
        if row["task"] == "room":
            by_photo[row["photo_id"]].append(row)
    confusion: dict[str, Counter[str]] = defaultdict(Counter)
    for rooms in by_photo.values():
        best = max(rooms, key=lambda row: row["score"])
        for true in [best] if best["present"] and best["score"] else (row for row in rooms if row["present"]):
            confusion[true["label"]][best["label"] if best["score"] else "none"] += 1
    return dict(sorted(confusion.items()))


def _render(snapshot: Snapshot, sections: list[Section], confusion: dict[str, Counter[str]]) -> str:
    environment = Environment(loader=PackageLoader(__name__), autoescape=True)
    environment.filters["share"] = lambda value: "-" if value is None else f"{value:.2f}"
    environment.filters["inline"] = lambda photo_id: base64.b64encode(
        snapshot.lake.read(thumbnail_path(photo_id))
    ).decode()
    guesses = list(dict.fromkeys([*confusion, *(guess for counts in confusion.values() for guess in counts)]))
    template = environment.get_template("report.html")
    return template.render(release=snapshot.number, sections=sections, confusion=confusion, guesses=guesses)
