"""What people have taught from example photos. It is kept in the lake, so every later run applies it."""

from collections.abc import Callable
from datetime import datetime
from hashlib import sha256

from pydantic import BaseModel

from roomlens_jobs.lake import Lake
from roomlens_models.encoders import Encoder
from roomlens_models.few_shot import FewShot

STYLE = "style"


class Head(BaseModel):
    """A lesson, as learned on one encoder's vectors."""

    file: str
    accuracies: dict[str, float]  # of each method, cross-validated
    strangest: float = 0  # for styles: see `StylePrompts.strangeness`


class Lesson(BaseModel):
    classes: list[str]
    examples: int
    heads: dict[str, Head]  # by the encoder's name
    taught_at: datetime

    def load(self, lake: Lake, encoder: Encoder) -> FewShot:
        return FewShot.from_bytes(lake.read(self.heads[encoder.name].file))


class _Lessons(BaseModel):
    by_name: dict[str, Lesson] = {}


def current_lessons(lake: Lake) -> dict[str, Lesson]:
    return (lake.log("lessons", _Lessons).latest()[1] or _Lessons()).by_name


def change_lessons(lake: Lake, change: Callable[[dict[str, Lesson]], dict[str, Lesson]]) -> None:
    lake.log("lessons", _Lessons).update(lambda latest: _Lessons(by_name=change(latest.by_name if latest else {})))


def save_head(lake: Lake, model: FewShot) -> str:
    content = model.to_bytes()
    lake.write(path := f"taught/{sha256(content).hexdigest()[:16]}.npz", content)
    return path
