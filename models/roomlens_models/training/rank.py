"""One Horovod rank: `python -m roomlens_models.training.rank WORKSPACE`."""

import os
import sys

from roomlens_models.training.workspace import Workspace


def train_as_rank(location: str) -> None:
    # Horovod's ranks confer every millisecond unless told otherwise, which takes a good part of a core.
    os.environ.setdefault("HOROVOD_CYCLE_TIME", "10")
    os.environ.setdefault("HOROVOD_GLOO_TIMEOUT_SECONDS", "50")
    from roomlens_models.training.loop import Trainer
    from roomlens_models.training.team import HorovodTeam

    Trainer(Workspace(location), HorovodTeam()).fit()


if __name__ == "__main__":
    train_as_rank(sys.argv[1])
