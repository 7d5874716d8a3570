"""Photos a second in `--mode full`, with one Horovod worker and with more, a core each.

python benchmarks/training.py FOLDER_OF_JPEGS [--workers 2] [--steps 6]
"""

import argparse
import os
import sys
import tempfile
from itertools import cycle, islice
from pathlib import Path

import numpy as np

from roomlens.logs import quiet
from roomlens_jobs.settings import Settings
from roomlens_jobs.settings.training import TrainingSettings
from roomlens_jobs.training.frozen_set import write_file
from roomlens_jobs.training.launch import on_this_machine
from roomlens_jobs.training.starting_point import recipe_for
from roomlens_jobs.vocabulary import load_rooms
from roomlens_models.decoding import decode, encode_thumbnail
from roomlens_models.encoders import FIRST_PASS, NetworkCache
from roomlens_models.heads import RoomHeads
from roomlens_models.training import rank
from roomlens_models.training.course import Course, Epoch, History, Split
from roomlens_models.training.workspace import BACKBONE, COURSE, HEADS, HISTORY, Workspace


def warm_epoch(photos: list[Path], workers: int, steps: int) -> Epoch:
    """The second epoch: the first also builds the graph. What the labels say does not change the speed."""
    settings, recipe = Settings(), recipe_for(TrainingSettings(mode="full", epochs=2))
    rooms = list(load_rooms(settings))
    thumbnails = (encode_thumbnail(decode(photo.read_bytes()).image) for photo in cycle(photos))
    rows = [
        {"photo_id": str(number), "content": thumbnail, "targets": [0.5] * len(rooms), "second_look": None}
        for number, thumbnail in enumerate(islice(thumbnails, workers * steps * recipe.batch))
    ]
    with tempfile.TemporaryDirectory() as folder:
        workspace = Workspace(folder)
        backbone = NetworkCache(settings.cache.expanduser(), settings.weights).keras_file(FIRST_PASS)
        workspace.write(f"start/{BACKBONE}", backbone.read_bytes())
        heads = RoomHeads.untrained(rooms, np.zeros((len(rooms), FIRST_PASS.dimensions), np.float32))
        workspace.write(f"start/{HEADS}", heads.to_bytes())
        train = write_file(workspace, "train", rows, settings.training.row_group_bytes, recipe.batch)
        workspace.write(COURSE, Course(recipe=recipe, train=train, validation=Split()).model_dump_json().encode())

        cores = ",".join(map(str, sorted(os.sched_getaffinity(0))[:workers]))
        on_this_machine(["taskset", "-c", cores, sys.executable, "-m", rank.__name__, folder], workers)
        return History.model_validate_json(workspace.read(HISTORY)).epochs[-1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path)
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--steps", type=int, default=6)
    arguments = parser.parse_args()
    photos = sorted(arguments.photos.rglob("*.jpg"))
    with quiet(Settings()) as console:
        epochs = {}
        for workers in (1, arguments.workers):
            epoch = epochs[workers] = warm_epoch(photos, workers, arguments.steps)
            console.print(
                f"{workers} workers  {epoch.photos_per_second:6.2f} photos/s  "
                f"{epoch.photos_per_second / epochs[1].photos_per_second:.2f}x  input wait {epoch.input_wait:.1%}"
            )


if __name__ == "__main__":
    main()
