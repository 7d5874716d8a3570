"""What the models make of any photo, in the catalogue or not."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
from scipy.special import expit

from roomlens.explore.catalogue import Catalogue, Row, open_catalogue
from roomlens.explore.pictures import Given, Picture, picture_of, vectors_of
from roomlens.explore.wording import wording_of
from roomlens_jobs.lessons import STYLE, current_lessons
from roomlens_jobs.vision.prompts import UNBACKED_WEIGHT, ask_rooms
from roomlens_jobs.vision.registry import load_model
from roomlens_jobs.vision.styles import Styles
from roomlens_jobs.vocabulary import load_rooms
from roomlens_models.encoders import FIRST_PASS, SECOND_LOOK
from roomlens_models.vectors import Vectors

BUILT_IN_TASKS = ("room", "setting", "feature", STYLE)

_COLUMNS = pa.schema(dict.fromkeys(("photo", "task", "label"), pa.string()) | {"score": pa.float64()})
_TOP = 3
_MOST_FEATURES = 10

Answer = tuple[str, Sequence[str], Vectors]  # a task, its labels, and each photo's chance of each


def predict(*photos: Given, **settings: Any) -> pa.Table:
    """Room, setting, features, style and all that has been taught, for files or stored photos; best first in a task."""
    catalogue = open_catalogue(**settings)
    return pa.Table.from_pylist(predictions(catalogue, [picture_of(catalogue, photo) for photo in photos]), _COLUMNS)


def predictions(catalogue: Catalogue, pictures: Sequence[Picture]) -> list[Row]:
    answers = list(_answers(catalogue, pictures))
    rows = []
    for at, picture in enumerate(pictures):
        for task, labels, chances in answers:
            best_first = (label for label in np.argsort(-chances[at], kind="stable"))
            shown = (label for label in best_first if task != "feature" or chances[at, label] > 0.5)
            rows += [
                {
                    "photo": picture.name,
                    "task": task,
                    "label": labels[label],
                    "score": round(float(chances[at, label]), 4),
                }
                for label in islice(shown, _MOST_FEATURES if task == "feature" else _TOP)
            ]
    return rows


def _answers(catalogue: Catalogue, pictures: Sequence[Picture]) -> Iterator[Answer]:
    """A few photos can afford the second look, so it answers unless the catalogue does without."""
    settings, lake, networks, best = catalogue.settings, catalogue.lake, catalogue.networks, catalogue.encoders[-1]
    vectors = {encoder: vectors_of(catalogue, pictures, encoder) for encoder in catalogue.encoders}

    rooms = load_rooms(settings)
    if best == SECOND_LOOK:
        names, odds = list(rooms), ask_rooms(best, networks, settings)(vectors[best])
    else:
        model = load_model(lake, catalogue.snapshot.rows("from live_model")[0]["version"])
        names, odds = list(model.heads.rooms), model.heads(vectors_of(catalogue, pictures, model.encoder))
    chances = expit(odds.astype(float))
    yield "room", names, chances

    outdoor = chances @ [name in rooms and rooms[name].outdoor for name in names] / chances.sum(axis=1)
    yield "setting", ("indoor", "outdoor"), np.c_[1 - outdoor, outdoor]

    phrases = wording_of(catalogue).phrases
    unbacked = [UNBACKED_WEIGHT[phrase["origin"]] for phrase in phrases]
    seen = wording_of(catalogue).every_phrase(best)(vectors[best])
    yield "feature", [phrase["phrase"] for phrase in phrases], expit(seen + unbacked)

    lessons = current_lessons(lake)
    best_taught = {name: best if best.name in lesson.heads else FIRST_PASS for name, lesson in lessons.items()}
    styles = Styles.ask(encoder := best_taught.get(STYLE, best), networks, settings, lake)
    yield STYLE, styles.names, styles(vectors[encoder])
    for name, encoder in best_taught.items():
        if name != STYLE:
            yield name, lessons[name].classes, lessons[name].load(lake, encoder)(vectors[encoder])
