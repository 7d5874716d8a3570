"""The review page."""

from flask import Blueprint, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from roomlens.explanations import collection_named
from roomlens.explore.filters import choices
from roomlens.reviewing import Task, mark, unjudged
from roomlens_jobs import curation

_PHOTOS = 24

pages = Blueprint("reviewing", __name__)


@pages.route("/review", methods=["GET", "POST"])
def review() -> ResponseReturnValue:
    task: Task = "room" if request.args.get("room") else "feature"
    label = request.args.get("room") or request.args.get("phrase", "")
    if request.method == "POST":
        verdicts = {
            photo: verdict == "right" for photo, verdict in request.form.items() if verdict in ("right", "wrong")
        }
        asked = {"room" if task == "room" else "phrase": label, "kept": mark(g.release, task, label, verdicts)}
        return redirect(url_for(".review", **asked), 303)  # type: ignore[arg-type]
    return render_template(
        "review.html",
        task=task,
        label=label,
        photos=unjudged(g.release, task, label, _PHOTOS) if label else [],
        rooms=choices(g.catalogue, "room"),
        phrases=g.release.rows("select distinct phrase from collections order by 1"),
        may_block=g.release.rows("from phrases where phrase = $label and origin <> 'golden'", label=label),
        is_blocked=label in curation.current(g.catalogue.lake).blocked,
    )


@pages.post("/review/block")
def block() -> ResponseReturnValue:
    curation.block(
        g.catalogue.lake, g.catalogue.settings, phrase := collection_named(g.release, request.form["phrase"])
    )
    return redirect(url_for(".review", phrase=phrase), 303)
