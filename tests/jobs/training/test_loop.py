"""The training loop on tiny networks: alone, and as two real Horovod ranks fed by Petastorm."""

import json
import math
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from roomlens_jobs.errors import RoomlensError
from roomlens_jobs.settings.training import TrainingSettings
from roomlens_jobs.training import launch
from roomlens_jobs.training.frozen_set import write_file
from roomlens_models.decoding import encode_thumbnail
from roomlens_models.encoders import SECOND_LOOK
from roomlens_models.errors import ModelError
from roomlens_models.heads import RoomHeads
from roomlens_models.inference import photo_vectors
from roomlens_models.training.course import Course, History, Recipe, Split
from roomlens_models.training.workspace import BACKBONE, COURSE, HEADS, HISTORY, Workspace
from roomlens_models.vectors import pack, unit

pytestmark = pytest.mark.slow
needs_horovod = pytest.mark.skipif(not find_spec("horovod"), reason="needs the horovod extra")

RANK = [sys.executable, str(Path(__file__).with_name("watched_rank.py"))]
ROOMS = ("red", "blue")
EXACT = {"dropout": 0, "augment": False}


def photo(number):
    """Even photos are red, and odd ones blue."""
    noise = np.random.default_rng(number).integers(0, 100, (16, 16, 3))
    return encode_thumbnail(Image.fromarray((noise + np.roll([150, 0, 0], 2 * (number % 2))).astype(np.uint8)))


def rows(numbers, targets=lambda number: [1 - number % 2, number % 2]):
    looks = pack(np.eye(2, SECOND_LOOK.dimensions))
    return [
        {
            "photo_id": f"p{n}",
            "content": photo(n),
            "targets": targets(n),
            "second_look": looks[n % 2] if n % 3 else None,
        }
        for n in numbers
    ]


def prepared(folder, train, *, validation=(), group=10, batch_norm=False, **recipe):
    import keras

    from roomlens_models.networks.archive import to_bytes

    keras.utils.set_random_seed(0)
    pixels = keras.Input((8, 8, 3))
    x = keras.layers.Conv2D(8, 3, activation="tanh")(keras.layers.Rescaling(1 / 255)(pixels))
    x = keras.layers.BatchNormalization(momentum=0.5)(x) if batch_norm else x
    folder.mkdir()
    workspace = Workspace(str(folder))
    workspace.write(f"start/{BACKBONE}", to_bytes(keras.Model(pixels, keras.layers.GlobalAveragePooling2D()(x))))
    workspace.write(f"start/{HEADS}", RoomHeads.untrained(ROOMS, np.zeros((2, 8))).to_bytes())
    course = Course(
        recipe=Recipe(**{"epochs": 3, "batch": 8, "head_rate": 3e-3, "backbone_rate": 1e-3} | recipe),
        train=write_file(workspace, "train", train, 10**6, group),
        validation=write_file(workspace, "validation", validation, 10**6, group) if validation else Split(),
    )
    workspace.write(COURSE, course.model_dump_json().encode())
    return workspace


def alone(workspace):
    from roomlens_models.training.loop import Trainer
    from roomlens_models.training.team import Team

    trainer = Trainer(workspace, Team())
    trainer.fit()
    return trainer


def weights(workspace, rank):
    return dict(np.load(f"{workspace.location}/weights-{rank}.npz"))


def read(workspace, rank):
    return json.loads(workspace.read(f"read-{rank}.json"))


def epochs(workspace):
    return History.model_validate_json(workspace.read(HISTORY)).epochs


def log_odds(workspace, numbers):
    """As scoring gets them: from the saved backbone, and the heads in NumPy."""
    vectors = photo_vectors(Path(workspace.location, "trained", BACKBONE), [photo(number) for number in numbers])
    return RoomHeads.from_bytes(workspace.read(f"trained/{HEADS}"))(vectors)


@pytest.fixture(scope="module")
def two_ranks(tmp_path_factory):
    """Several courses in one launch, since starting the ranks is what takes the time."""
    folder = tmp_path_factory.mktemp("ranks #1?")
    courses = {
        # Row groups of 20, 20 and 7: four steps for one rank, and three for the other.
        "uneven": prepared(
            folder / "a", rows(range(47)), validation=rows(range(50, 55)), group=20, batch_norm=True, distil=True
        ),
        # Each shard is one batch: 20 photos and 11.
        "joined": prepared(folder / "b", rows(range(31)), group=20, batch=20, epochs=5, **EXACT),
        "one row group": prepared(folder / "c", rows(range(9)), batch_norm=True),
        "unbroken": prepared(folder / "d", rows(range(31)), batch_norm=True, dropout=0),
    }
    shutil.copytree(folder / "d", folder / "e")
    launch.on_this_machine([*RANK, *(workspace.location for workspace in courses.values())], 2)
    return courses | {"not begun": Workspace(str(folder / "e"))}


@needs_horovod
@pytest.mark.parametrize("course", ["uneven", "one row group"])
def test_ranks_end_with_identical_weights_and_batch_norm_statistics(two_ranks, course):
    first, second = (weights(two_ranks[course], rank) for rank in (0, 1))
    assert {path: array.tolist() for path, array in first.items()} == {p: a.tolist() for p, a in second.items()}
    [moving_mean] = [array for path, array in first.items() if path.endswith("moving_mean")]
    assert np.abs(moving_mean).max() > 0.05


@needs_horovod
def test_two_ranks_match_one_process_on_the_joined_batch(two_ranks, tmp_path):
    rates = {"head_rate": 3e-3 * math.sqrt(2), "backbone_rate": 1e-3 * math.sqrt(2)}
    one = alone(prepared(tmp_path / "one", rows(range(31)), group=20, batch=31, epochs=5, **EXACT, **rates))
    assert one.history.epochs[-1].loss < one.history.epochs[0].loss - 0.3
    for together, single in zip(weights(two_ranks["joined"], 1).values(), one.learner.get_weights(), strict=True):
        np.testing.assert_allclose(together, single, atol=2e-5)


@needs_horovod
def test_each_epochs_shards_are_disjoint_and_lose_no_row(two_ranks):
    first, second = (read(two_ranks["uneven"], rank) for rank in (0, 1))
    for epoch in "123":
        assert sorted(first[epoch] + second[epoch]) == sorted(f"p{number}" for number in range(47))
        assert (len(first[epoch]), len(second[epoch])) == (27, 20)
    assert first["1"] != first["2"]


@needs_horovod
def test_a_rank_with_no_row_group_keeps_in_step(two_ranks):
    assert read(two_ranks["one row group"], 1) == {}
    assert [epoch.photos for epoch in epochs(two_ranks["one row group"])] == [9, 9, 9]


@needs_horovod
def test_a_killed_rank_ends_the_job_and_resuming_ends_where_an_unbroken_run_does(two_ranks, monkeypatch):
    workspace = two_ranks["not begun"]
    monkeypatch.setenv("DIE_IN_EPOCH", "3")
    with pytest.raises(launch.WorkerError, match="Worker 1 was killed by SIGKILL"):
        launch.on_this_machine([*RANK, workspace.location], 2)
    assert not workspace.exists(HISTORY)

    # A run that began again would now end elsewhere.
    workspace.write(f"start/{HEADS}", RoomHeads.untrained(ROOMS, np.zeros((2, 8)), seed=1).to_bytes())
    launch.launch(workspace, TrainingSettings(workers=2), print)
    assert [epoch.number for epoch in epochs(workspace)] == [1, 2, 3]
    np.testing.assert_allclose(log_odds(workspace, range(4)), log_odds(two_ranks["unbroken"], range(4)), atol=1e-4)


@needs_horovod
def test_a_failing_rank_stops_one_that_would_wait_for_ever():
    script = "import os, time; time.sleep(600) if os.environ['HOROVOD_RANK'] == '0' else 1 / 0"
    with ThreadPoolExecutor() as pool, pytest.raises(launch.WorkerError, match="Worker 1 failed: ZeroDivisionError"):
        pool.submit(launch.on_this_machine, [sys.executable, "-c", script], 2).result(timeout=60)


def test_several_workers_without_the_extra_say_how_to_get_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "horovod", None)
    launch.require_horovod(TrainingSettings(mode="full"))
    with pytest.raises(RoomlensError, match="uv sync --extra horovod"):
        launch.require_horovod(TrainingSettings(workers=2))


@pytest.mark.parametrize("mixed_precision", [False, True])
def test_the_saved_model_has_learned_the_rooms_and_the_second_look(tmp_path, mixed_precision):
    from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

    workspace = prepared(tmp_path / "run", rows(range(40)), epochs=8, distil=True, mixed_precision=mixed_precision)
    learner = alone(workspace).learner
    assert (log_odds(workspace, [100, 101]) > 0).tolist() == [[True, False], [False, True]]
    vectors = photo_vectors(tmp_path / "run/trained" / BACKBONE, [photo(100), photo(101)])
    guesses = unit(learner.imitation((vectors - learner.centre.numpy()) * 40).numpy())
    assert guesses[0, 0] > guesses[0, 1]
    assert guesses[1, 1] > guesses[1, 0]
    logged = EventAccumulator(str(tmp_path / "run/tensorboard")).Reload().Scalars("loss")
    assert [point.value for point in logged] == pytest.approx([epoch.loss for epoch in epochs(workspace)])


def test_a_room_with_no_known_label_learns_nothing(tmp_path):
    heads = alone(prepared(tmp_path / "run", rows(range(16), lambda n: [n % 2, math.nan]))).learner.heads()
    assert heads.output_kernel.any(axis=0).tolist() == [True, False]


def test_training_stops_early_and_keeps_its_best_epoch(tmp_path):
    contrary = rows(range(50, 60), lambda number: [number % 2, 1 - number % 2])
    workspace = prepared(tmp_path / "run", rows(range(40)), validation=contrary, epochs=20, patience=2)
    alone(workspace)
    losses = [epoch.validation_loss for epoch in epochs(workspace)]
    assert len(losses) == np.argmin(losses) + 3 < 20
    odds, targets = log_odds(workspace, range(50, 60)), np.array([row["targets"] for row in contrary])
    assert np.mean(np.logaddexp(0, odds) - targets * odds) == pytest.approx(min(losses), rel=1e-3)


@pytest.mark.parametrize("found", [range(19), [*range(19), 5]], ids=["lost", "one twice for another"])
def test_an_epoch_that_misses_a_row_fails(tmp_path, found):
    workspace = prepared(tmp_path / "run", rows(range(20)))
    write_file(workspace, "train", rows(found), 10**6, 10)
    with pytest.raises(ModelError, match="not each of the 20 in the train set once"):
        alone(workspace)
