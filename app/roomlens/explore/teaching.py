"""From a few example photos to a new feature, or a set of classes."""

import os
import re
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from roomlens.explore.catalogue import Catalogue, Row, open_catalogue
from roomlens.explore.pictures import Given, Picture, picture_of, vectors_of
from roomlens.explore.prediction import BUILT_IN_TASKS
from roomlens.output import plain
from roomlens_jobs.errors import RoomlensError
from roomlens_jobs.feeds.values import lower_case
from roomlens_jobs.lake import Lake
from roomlens_jobs.lessons import STYLE, Head, Lesson, change_lessons, current_lessons, save_head
from roomlens_jobs.plan import STAGES
from roomlens_jobs.settings import Settings, load_settings
from roomlens_jobs.text.fair_housing import load_fair_housing
from roomlens_jobs.vision.styles import StylePrompts
from roomlens_models.decoding import SIGNATURE_BYTES, photo_format
from roomlens_models.encoders import FIRST_PASS, SECOND_LOOK
from roomlens_models.few_shot import learn

LEAST_EXAMPLES = 3
MOST_EXAMPLES = 10_000

_CONTRASTED = 2_000  # of the catalogue's photos
_LOOKS = {FIRST_PASS.name: "first pass", SECOND_LOOK.name: "second look"}


def teach(
    name: str, examples: Given | Mapping[str, Iterable[Given]], *, publish: bool = True, **settings: Any
) -> pa.Table:
    """Learn from a folder with a sub-folder for each class, or with just the photos of one feature.

    `examples` may also map each class to its files or stored photos. Returns each method's cross-validated accuracy.
    """
    catalogue = open_catalogue(**settings)
    given = examples if isinstance(examples, Mapping) else _classes_in(Path(examples).expanduser(), name)
    files = {label: list(photos) for label, photos in given.items()}
    _require_teachable(catalogue.settings, name, files)
    pictures = {label: list(_readable(catalogue, photos)) for label, photos in files.items()}
    report = learn_lesson(catalogue, name, pictures)
    if publish:
        _apply(catalogue.settings)
    return pa.Table.from_pylist(report)


def forget(name: str, *, publish: bool = True, **settings: Any) -> None:
    """Take back what was taught under this name."""
    loaded = load_settings(**settings)
    if (name := lower_case(name)) not in current_lessons(lake := Lake.open(loaded.lake)):
        raise RoomlensError(f'Nothing has been taught as "{name}".')
    change_lessons(lake, lambda lessons: {other: lesson for other, lesson in lessons.items() if other != name})
    if publish:
        _apply(loaded)


def learn_lesson(catalogue: Catalogue, name: str, examples: Mapping[str, Sequence[Picture]]) -> list[Row]:
    """Keep the lesson in the lake, in place of any of that name. Returns a row for each look and method."""
    _require_teachable(catalogue.settings, name, examples)
    name = lower_case(name)
    labels = [lower_case(label).replace("_", " ") if name == STYLE else label.strip() for label in examples]
    if len(set(labels)) < len(labels):
        raise RoomlensError(f"Two classes have the same name: {', '.join(examples)}.")
    pictures = [picture for of_class in examples.values() for picture in of_class]
    classes = np.repeat(np.arange(len(labels)), [len(of_class) for of_class in examples.values()])

    heads = {}
    for encoder in catalogue.encoders:
        if len(others := catalogue.sample(_CONTRASTED, encoder)) < 10:
            continue
        vectors = vectors_of(catalogue, pictures, encoder)
        model, accuracies = learn(vectors, classes, catalogue.vectors(encoder, others))
        head = heads[encoder.name] = Head(file=save_head(catalogue.lake, model), accuracies={**accuracies})
        if name == STYLE:
            prompts = StylePrompts.ask(encoder, catalogue.networks, catalogue.settings)
            head.strangest = float(np.quantile(prompts.strangeness(vectors, labels), 0.99)) + 2
    if not heads:
        raise RoomlensError("The catalogue needs 10 photos or more, to set the examples against.")
    lesson = Lesson(classes=labels, examples=len(pictures), heads=heads, taught_at=datetime.now(UTC))
    change_lessons(catalogue.lake, lambda lessons: lessons | {name: lesson})
    return [
        {
            "look": _LOOKS[encoder],
            "method": method,
            "accuracy": round(accuracy, 4),
            "kept": method == max(head.accuracies, key=head.accuracies.__getitem__),
        }
        for encoder, head in heads.items()
        for method, accuracy in head.accuracies.items()
    ]


def _require_teachable(settings: Settings, name: str, examples: Mapping[str, Sequence[object]]) -> None:
    if lower_case(name) in set(BUILT_IN_TASKS) - {STYLE}:
        raise RoomlensError(f'"{name}" is the name of a built-in task. Choose another.')
    for word in (name, *examples):
        if not re.fullmatch(r"\w[\w '&+,.()-]{0,59}", word.strip()):
            raise RoomlensError(f'"{word}" will name a collection, so keep it to 60 letters, digits and spaces.')
        if load_fair_housing(settings)(word):
            raise RoomlensError(f'"{word}" is about who lives in a home, so fair housing rules it out.')
    for label, photos in (examples or {name: ()}).items():
        if len(photos) < LEAST_EXAMPLES:
            raise RoomlensError(
                f'"{label}" has {len(photos)} readable photos. Each class needs {LEAST_EXAMPLES} or more.'
            )
    if (count := sum(map(len, examples.values()))) > MOST_EXAMPLES:
        raise RoomlensError(f"There are {count:,} examples, and the limit is {MOST_EXAMPLES:,}.")


def _classes_in(folder: Path, name: str) -> dict[str, list[Path]]:
    if not folder.is_dir():
        raise RoomlensError(f"{folder} is not a folder.")
    classes: dict[str, list[Path]] = {}
    for file in sorted(folder.rglob("*")):
        parts = file.relative_to(folder).parts
        if file.is_file() and not any(part.startswith((".", "__MACOSX")) for part in parts):
            with file.open("rb") as content:
                if photo_format(content.read(SIGNATURE_BYTES)):
                    classes.setdefault(parts[0] if parts[1:] else "", []).append(file)
    if "" in classes and len(classes) > 1:
        raise RoomlensError(f"{folder} has both sub-folders and loose photos, such as {classes[''][0].name}.")
    return {label or lower_case(name): files for label, files in classes.items()}


def _readable(catalogue: Catalogue, photos: list[Given]) -> Iterator[Picture]:
    for photo in photos:
        try:
            yield picture_of(catalogue, photo)
        except RoomlensError as error:
            if not os.path.isfile(photo):  # noqa: PTH113 (as in `picture_of`)
                raise
            print(plain(f"Left out: {error}"), file=sys.stderr)


def _apply(settings: Settings) -> None:
    from roomlens.pipeline import run_stages

    later = list(STAGES.values())[list(STAGES).index("classify") :]
    run_stages([stage.name for stage in later if stage.cadence == "daily"], settings)
