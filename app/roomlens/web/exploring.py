"""The pages that ask the models something."""

from base64 import b64encode
from collections import Counter
from typing import Any

from flask import Blueprint, g, render_template, request

from roomlens.explore.filters import Filters, choices
from roomlens.explore.maps import draw
from roomlens.explore.pictures import Picture, stored_picture, uploaded
from roomlens.explore.prediction import predictions
from roomlens.explore.searching import by_picture, by_text
from roomlens.explore.suggestions import suggestions
from roomlens.explore.teaching import learn_lesson
from roomlens_jobs.errors import RoomlensError
from roomlens_jobs.lessons import current_lessons

_RESULTS = 60
_COLOURS = 10

pages = Blueprint("exploring", __name__)


@pages.get("/search")
def search() -> str:
    text = request.args.get("q", "").strip()
    return render_template(
        "search.html",
        text=text,
        photos=by_text(g.catalogue, text, _filters(), _RESULTS) if text else [],
        rooms=choices(g.catalogue, "room"),
        feeds=choices(g.catalogue, "feed"),
    )


@pages.get("/suggest")
def suggest() -> str:
    text = request.args.get("q", "").strip()
    return render_template("suggest.html", text=text, terms=suggestions(g.catalogue, text, 5, 4) if text else [])


@pages.route("/predict", methods=["GET", "POST"])
def predict() -> str:
    if request.method != "POST":
        return render_template("predict.html")
    if not (pictures := _uploads("photo")[:1]):
        raise RoomlensError("Choose a photo.")
    return render_template(
        "predict.html",
        picture=pictures[0],
        inline=b64encode(pictures[0].thumbnail()).decode(),
        answers=predictions(g.catalogue, pictures),
        alike=by_picture(g.catalogue, pictures[0], Filters(), 12),
    )


@pages.route("/map", methods=["GET", "POST"])
def photo_map() -> str:
    placed = _uploads("photo")
    method: Any = "vae" if placed else request.values.get("method", "tsne")
    colour: Any = request.values.get("colour", "room")
    drawn = draw(g.catalogue, method, colour, request.values.get("room") or None, placed)
    points = drawn.points.to_pylist()
    commonest = Counter(point["label"] for point in points if point["label"]).most_common(_COLOURS)
    return render_template(
        "map.html",
        points=points,
        silhouette=drawn.silhouette,
        colours={label: number for number, (label, _) in enumerate(commonest)},
        method=method,
        colour=colour,
        rooms=choices(g.catalogue, "room"),
    )


@pages.post("/teach/selection")
def selection() -> str:
    """The photos of a region of the map, offered as examples."""
    return _teaching_page(offered=request.form.getlist("photo_id"))


@pages.route("/teach", methods=["GET", "POST"])
def teach() -> str:
    if request.method != "POST":
        return _teaching_page()
    name = request.form["name"]
    examples: dict[str, list[Picture]] = {}
    if chosen := request.form.getlist("photo_id"):
        examples[name.lower()] = [stored_picture(g.catalogue, photo_id) for photo_id in chosen]
    for at, label in enumerate(request.form.getlist("class")):
        if pictures := _uploads(f"photos-{at}"):
            examples.setdefault(label.strip() or name.lower(), []).extend(pictures)
    return _teaching_page(name=name, report=learn_lesson(g.catalogue, name, examples))


def _teaching_page(**shown: object) -> str:
    return render_template("teach.html", lessons=current_lessons(g.catalogue.lake), **shown)


def _uploads(field: str) -> list[Picture]:
    return [uploaded(g.catalogue, file.filename, file.read()) for file in request.files.getlist(field) if file.filename]


def _filters() -> Filters:
    given: dict[str, Any] = {name: request.args.get(name, "").strip() or None for name in Filters.__dataclass_fields__}
    try:
        given |= {name: float(value) for name, value in given.items() if value and name.startswith(("min_", "max_"))}
    except ValueError as error:
        raise RoomlensError("Prices and bedrooms must be plain numbers.") from error
    return Filters(**given)
