"""Where the room models' weights lie in the lake."""

from roomlens_jobs.lake import Lake
from roomlens_models.heads import RoomHeads


def save_heads(lake: Lake, heads: RoomHeads) -> None:
    lake.write(_path(heads.version), heads.to_bytes())


def load_heads(lake: Lake, version: str) -> RoomHeads:
    return RoomHeads.from_bytes(lake.read(_path(version)))


def _path(version: str) -> str:
    return f"models/{version}/heads.npz"
