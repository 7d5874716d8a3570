"""What a training run is to do, and how it went."""

import zlib
from collections.abc import Iterable

from pydantic import BaseModel


class Split(BaseModel):
    """The size of one part of a frozen training set, against which each epoch is checked."""

    rows: int = 0
    row_groups: int = 0
    checksum: int = 0


class Recipe(BaseModel):
    epochs: int
    batch: int  # for each rank
    head_rate: float  # the rates are for one rank
    backbone_rate: float = 0
    patience: int = 5
    dropout: float = 0.2
    augment: bool = True
    freeze_batch_norm: bool = False
    distil: bool = False
    mixed_precision: bool | None = None  # None: where the GPU has bfloat16
    seed: int = 0


class Course(BaseModel):
    recipe: Recipe
    train: Split
    validation: Split


class Epoch(BaseModel):
    """An epoch, or as much of it as has passed, over all ranks."""

    number: int
    photos: int = 0
    loss: float = 0
    validation_loss: float | None = None
    photos_per_second: float = 0
    input_wait: float = 0  # the share of the time in which ranks waited for a batch

    def describe(self, course: Course) -> str:
        validation = "" if self.validation_loss is None else f", validation {self.validation_loss:.4f}"
        return (
            f"Epoch {self.number} of {course.recipe.epochs}: {self.photos:,} of {course.train.rows:,} photos, "
            f"loss {self.loss:.4f}{validation}, {self.photos_per_second:,.1f} photos/s, "
            f"input wait {self.input_wait:.1%}"
        )


class History(BaseModel):
    epochs: list[Epoch] = []

    @property
    def epochs_since_best(self) -> int:
        """With nothing held out, the last epoch is the best."""
        losses = [epoch.validation_loss for epoch in reversed(self.epochs) if epoch.validation_loss is not None]
        return losses.index(min(losses)) if losses else 0


def checksum(photo_ids: Iterable[str]) -> int:
    """The same in any order, and small enough to be summed exactly in 64-bit floats."""
    return sum(zlib.crc32(photo_id.encode()) >> 8 for photo_id in photo_ids)
