"""Training and promoting as an engineer does it, on the published sample."""

import json

import numpy as np
import pytest
from typer.testing import CliRunner

import roomlens
from roomlens.cli import app
from roomlens_jobs.errors import RoomlensError
from roomlens_jobs.lake import Lake
from roomlens_jobs.training import starting_point
from roomlens_jobs.vision import encoding
from roomlens_jobs.vision.registry import load_model
from roomlens_models.vectors import unit, unpack


def column(query, lake, **options):
    return roomlens.sql(query, lake=lake, **options).column(0).to_pylist()


def tiny_backbone(job):
    import keras

    from roomlens_models.networks.archive import to_bytes

    keras.utils.set_random_seed(0)
    pixels = keras.Input((16, 16, 3))
    x = keras.layers.Conv2D(8, 3, 2, activation="relu")(keras.layers.Rescaling(1 / 255)(pixels))
    x = keras.layers.Conv2D(2048, 1, activation="relu")(x)
    return to_bytes(keras.Model(pixels, keras.layers.GlobalAveragePooling2D()(x)))


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ({"rooms": ["bedrom"]}, "no room called bedrom"),
        ({"distil": True}, "needs mode full or scratch"),
        ({"hosts": "a:1", "workers": 2}, "too few for 2 workers"),
        ({"hosts": "a"}, "training.hosts"),
        ({"resume": True}, "no unfinished training"),
    ],
)
def test_impossible_training_is_refused_at_once(lake, flags, message):
    with pytest.raises(RoomlensError, match=message):
        roomlens.train(lake=lake.location, **flags)


def test_promoting_needs_a_known_model_and_an_override_its_reason(lake):
    with pytest.raises(RoomlensError, match="no model abc"):
        roomlens.promote("abc", lake=lake.location)
    with pytest.raises(RoomlensError, match="needs its reason"):
        roomlens.promote(override=" ", lake=lake.location)


def test_training_one_room_leaves_the_others_and_the_live_model_as_they_were(own_lake):
    result = CliRunner().invoke(app, ["train", "--rooms", "bedroom", "--lake", own_lake, "--format", "json"])
    assert "bedroom" in [row["room"] for row in json.loads(result.stdout)]

    listed = roomlens.models(lake=own_lake).to_pylist()
    assert [(row["rooms"], row["live"]) for row in listed] == [("all", True), ("bedroom", False)]
    old, new = (load_model(Lake.open(own_lake), row["version"]).heads for row in listed)
    vectors = unpack(column("select vector from vectors", own_lake), len(old.hidden_kernel))
    changed = np.abs(new(vectors) - old(vectors)).max(axis=0) > 1e-3
    assert np.array(old.rooms)[changed].tolist() == ["bedroom"]


def test_a_backbone_is_resumed_promoted_and_published_without_touching_the_first_pass(own_lake, tmp_path, monkeypatch):
    from roomlens_models.training.loop import Trainer

    def crash(*_):
        raise RoomlensError("the power failed")

    settings = {"lake": own_lake, "cache": tmp_path / "cache"}
    first_pass = column("select vector from vectors order by photo_id", own_lake)
    monkeypatch.setattr(starting_point, "starting_backbone", tiny_backbone)
    with monkeypatch.context() as broken:
        broken.setattr(Trainer, "_hand_in", crash)
        with pytest.raises(RoomlensError, match="the power failed"):
            roomlens.train(mode="scratch", distil=True, epochs=2, lake=own_lake)
    card = roomlens.train(resume=True, **settings)
    assert (card.settings.mode, len(card.epochs)) == ("scratch", 2)
    assert {path.split("/")[2] for path in Lake.open(own_lake).paths(card.run)} == {"tensorboard"}

    roomlens.promote(override="a trial", publish=False, **settings)
    rounds, encode = iter([encoding.encode, crash]), encoding.encode
    monkeypatch.setattr(encoding, "encode", lambda *arguments: next(rounds, encode)(*arguments))
    with pytest.raises(RoomlensError, match="the power failed"):
        roomlens.stage("re_embed", photos_per_commit=20, **settings)
    assert column("select distinct model_version from photo_rooms", own_lake) != [card.version]
    assert roomlens.stage("re_embed", **settings).rows_out == len(first_pass) - 20

    roomlens.promote(lake=own_lake)
    assert column("select distinct model_version from photo_rooms", own_lake) == [card.version]
    assert column("select vector from vectors order by photo_id", own_lake) == first_pass
    assert column("select count(*) from collections", own_lake)[0] > 0


def test_scoring_with_keras_gives_the_vectors_that_openvino_does(sample_lake, spark):
    from roomlens_jobs.job import Job
    from roomlens_jobs.settings import Settings
    from roomlens_models.encoders import FIRST_PASS

    stored = roomlens.sql("select photo_id, vector from vectors order by 1 limit 4", lake=sample_lake)
    job = Job(spark, Settings(training={"score_with": "keras"}), Lake.open(sample_lake))
    found = encoding.encode(job, spark.createDataFrame(stored.select(["photo_id"])), 4, FIRST_PASS).toArrow()
    keras, openvino = (unpack(rows.sort_by("photo_id")["vector"].to_pylist(), 1024) for rows in (found, stored))
    assert (unit(keras) * unit(openvino)).sum(axis=1).min() > 0.9
