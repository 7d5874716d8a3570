"""A real rank that trains each workspace in turn, and leaves behind what it read and its own final weights."""

import json
import os
import signal
import sys
from pathlib import Path

import numpy as np

from roomlens_models.training.loop import Trainer
from roomlens_models.training.team import HorovodTeam
from roomlens_models.training.workspace import Workspace


class Watched(Trainer):
    def _batches(self, split, epoch):
        for examples, batch in super()._batches(split, epoch):
            if (self.team.rank, str(epoch)) == (1, os.environ.get("DIE_IN_EPOCH")):
                os.kill(os.getpid(), signal.SIGKILL)
            if split == "train":
                self.read.setdefault(epoch, []).extend(example.photo_id for example in examples)
            yield examples, batch


team = HorovodTeam()
for location in sys.argv[1:]:
    trainer = Watched(Workspace(location), team)
    trainer.read = {}
    trainer.fit()
    Path(location, f"read-{team.rank}.json").write_text(json.dumps(trainer.read))
    np.savez(Path(location, f"weights-{team.rank}"), **{w.path: w.numpy() for w in trainer.learner.weights})
