"""The gate as a stage, on vectors in which the first number says "pool" and the second "kitchen"."""

from dataclasses import replace
from datetime import UTC, datetime

import numpy as np
import pytest

from roomlens_jobs.records import Release
from roomlens_jobs.stages import promote
from roomlens_jobs.vision.registry import Request, RoomModel, promotions, save_backbone, save_model, verdicts
from roomlens_jobs.vocabulary import load_rooms
from roomlens_models.encoders import FIRST_PASS
from roomlens_models.heads import RoomHeads
from roomlens_models.vectors import pack, unit


@pytest.fixture
def model(job):
    every_room = tuple(load_rooms(job.settings))

    def registered(*, blind_to=None, rooms=every_room, backbone=None, seed=0):
        prompts = np.zeros((len(rooms), FIRST_PASS.dimensions))
        for number, room in enumerate(["pool", "kitchen"]):
            if room in rooms:
                prompts[rooms.index(room), number + 2 * (room == blind_to)] = 0.1
        saved = RoomModel(RoomHeads.untrained(rooms, prompts, seed), backbone)
        save_model(job.lake, saved)
        return saved.version

    return registered


@pytest.fixture
def promoted(job, table):
    ids, shown = [f"p{number:03}" for number in range(160)], np.eye(4, FIRST_PASS.dimensions)[np.arange(160) % 4]
    shown[:, 2:] = np.random.default_rng(0).normal(size=shown[:, 2:].shape) / 10
    photos = table(
        "photos", *(dict.fromkeys(["listing_id", "source", "photo_id"], p) | {"feed": "f", "status": "ok"} for p in ids)
    )
    stored = zip(ids, pack(unit(shown)), strict=True)
    vectors = table("vectors", *({"photo_id": p, "encoder": FIRST_PASS.name, "vector": v} for p, v in stored))
    golden = [
        {"feed": "f", "source": photo, "task": "room", "label": room, "present": index % 4 == number}
        for index, photo in enumerate(ids)
        for number, room in enumerate(["pool", "kitchen"])
    ]

    def run(*versions, live, asked=None, override=None, release=None, golden=golden):
        now = datetime.now(UTC)
        if asked:
            request = Request(version=asked, override=override, by="ada", at=now)
            promotions(job.lake).append(request, after=promotions(job.lake).latest()[0])
        models = [{"version": v, "trained_at": now.replace(year=2000 + n)} for n, v in enumerate(versions)]
        result = promote.run(
            replace(job, started_at=now, release=release),
            table("models", *models),
            photos,
            vectors,
            table("golden_labels", *golden),
            table("live_model", {"version": live}),
        )
        return result.tables["live_model"].first().version, verdicts(job.lake).latest()[1]

    return run


def test_a_worse_model_is_refused_by_room_unless_overridden(model, promoted):
    good, bad = model(), model(blind_to="kitchen")
    live, verdict = promoted(good, bad, live=good)
    assert live == good
    assert "worse on the golden set for kitchen" in verdict.refusal
    assert "pool" not in verdict.refusal

    live, verdict = promoted(good, bad, live=good, asked=bad, override="the golden kitchens are wrong")
    assert live == bad
    assert verdict.override.startswith("Overridden by ada (the golden kitchens are wrong), though worse for kitchen")


def test_a_verdict_outlasts_a_crash_but_not_a_rollback(model, promoted):
    old, new = model(blind_to="pool"), model()
    assert promoted(old, new, live=old, asked=new)[0] == new
    assert promoted(old, new, live=old)[0] == new
    assert promoted(old, new, live=old, release=Release(published_at=datetime.now(UTC)))[0] == old


def test_with_no_golden_labels_the_newest_goes_live(model, promoted):
    old, new = model(), model(seed=1)
    assert promoted(old, new, live=old, golden=[])[0] == new


def test_no_override_puts_live_a_model_that_lacks_rooms(model, promoted):
    whole, part = model(), model(rooms=("pool",))
    live, verdict = promoted(whole, part, live=whole, asked=part, override="please")
    assert (live, "has no head" in verdict.refusal) == (whole, True)
    assert promoted(whole, part, live=part, asked=whole)[0] == whole


def test_weekly_heads_do_not_displace_a_backbone(job, model, promoted):
    tuned, heads = model(backbone=save_backbone(job.lake, "tuned", 1024, b"")), model(seed=1)
    live, verdict = promoted(tuned, heads, live=tuned)
    assert (live, f"roomlens promote {heads}" in verdict.refusal) == (tuned, True)
