"""Training room models, comparing them, and making one live."""

import getpass
from datetime import UTC, datetime
from typing import Any

import pyarrow as pa

from roomlens.queries import sql
from roomlens_jobs.errors import ConflictError, RoomlensError
from roomlens_jobs.lake import Lake
from roomlens_jobs.plan import STAGES
from roomlens_jobs.settings import load_settings
from roomlens_jobs.settings.training import TrainingSettings
from roomlens_jobs.vision.registry import Card, Request, cards, promotions, verdicts


def train(**settings: Any) -> Card:
    """Train and register a room model, which is not yet live. It takes the `training` settings as keywords too."""
    from roomlens.pipeline import run_stages
    from roomlens_jobs.training.launch import require_horovod
    from roomlens_jobs.training.runs import newest_unfinished
    from roomlens_jobs.training.starting_point import require_rooms

    flags = {name: settings.pop(name) for name in TrainingSettings.model_fields if name in settings}
    training = settings.pop("training", {}) | {name: value for name, value in flags.items() if value is not None}
    loaded = load_settings(training=training, **settings)
    lake = Lake.open(loaded.lake)
    require_horovod(loaded.training)
    require_rooms(loaded)
    if not loaded.training.resume:
        run_stages(["gather_labels"], loaded)
    elif newest_unfinished(lake) is None:
        raise RoomlensError(f"{lake.location} has no unfinished training to resume.")
    run_stages(["train"], loaded, force=True)
    return cards(lake)[-1]


def promote(version: str | None = None, *, override: str | None = None, publish: bool = True, **settings: Any) -> str:
    """Make a model (else the newest) live and publish with it, unless it is worse on the golden set.

    `override` is a reason to do so anyway, which is recorded. Returns the version.
    """
    from roomlens.pipeline import run_stages

    loaded = load_settings(**settings)
    lake = Lake.open(loaded.lake)
    if override is not None and not override.strip():
        raise RoomlensError("An override needs its reason, which is recorded.")
    request = Request(
        version=_card(lake, version).version, override=override, by=getpass.getuser(), at=datetime.now(UTC)
    )
    promotions(lake).append(request, after=promotions(lake).latest()[0])
    run_stages(["promote"], loaded)
    verdict = verdicts(lake).latest()[1]
    if not verdict or verdict.candidate != request.version:
        raise ConflictError("Another process has just asked for another model. Try again.")
    if verdict.refusal:
        raise RoomlensError(verdict.refusal)
    if publish:
        run_stages(list(STAGES)[list(STAGES).index("promote") + 1 :], loaded)
    return request.version


def models(version: str | None = None, **settings: Any) -> pa.Table:
    """A row for each registered model; or, given a version, its report: a row for each room of the golden set."""
    lake = Lake.open(load_settings(**settings).lake)
    if version:
        return pa.Table.from_pylist([room.model_dump() for room in _card(lake, version).report])
    registered = cards(lake)
    live = sql("select version from live_model", **settings)["version"].to_pylist()
    judged = map(verdicts(lake).read, verdicts(lake).numbers())
    remarks = {
        verdict.candidate: verdict.refusal or verdict.override
        for verdict in judged
        if verdict.candidate != verdict.against
    }
    return pa.Table.from_pylist(
        [_summary(card) | {"live": card.version in live, "gate": remarks.get(card.version)} for card in registered]
    )


def _summary(card: Card) -> dict[str, Any]:
    settings, precisions = card.settings, [room.average_precision for room in card.report]
    return {
        "version": card.version,
        "trained_at": card.trained_at,
        "mode": settings.mode,
        "backbone": None if settings.mode == "scratch" else settings.backbone,
        "distil": settings.distil,
        "rooms": ", ".join(settings.rooms) or "all",
        "photos": card.course.train.rows,
        "epochs": len(card.epochs),
        "mean_average_precision": sum(precisions) / len(precisions) if precisions else None,
    }


def _card(lake: Lake, version: str | None) -> Card:
    found = [card for card in cards(lake) if version in (None, card.version)]
    if not found:
        wanted = (
            f"no model {version}. `roomlens models` lists them" if version else "no model. `roomlens train` makes one"
        )
        raise RoomlensError(f"{lake.location} has {wanted}.")
    return found[-1]
