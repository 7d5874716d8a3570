"""Training runs in the lake, each in a folder under `training/`. One that has not ended can be resumed."""

from pathlib import PurePosixPath

from roomlens_jobs.lake import Lake
from roomlens_models.training.workspace import CHECKPOINT, COURSE, HISTORY, PROGRESS, Workspace

# Written once the set is frozen, and deleted once the model is registered.
SETTINGS = "unfinished.json"


def workspace_of(lake: Lake, run: str) -> Workspace:
    return Workspace(lake.url(run))


def newest_unfinished(lake: Lake) -> str | None:
    paths = (PurePosixPath(path) for path in lake.paths("training"))
    return max((str(path.parent) for path in paths if path.name == SETTINGS), default=None)


def finish(workspace: Workspace) -> None:
    """Keep only the logs. The rest is large, and holds copies of photos that may later be taken down."""
    workspace.delete(SETTINGS, "set", "start", "trained", "partial", COURSE, CHECKPOINT, PROGRESS, HISTORY)
