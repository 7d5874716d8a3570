from typing import Literal, Self

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt, model_validator

from roomlens_jobs.settings.section import Section

Mode = Literal["heads", "full", "scratch"]
Pretraining = Literal["clip", "imagenet"]

_HOST = r"\w[\w.-]*:[1-9]\d*"


class TrainingSettings(Section):
    """How room models are trained and promoted."""

    mode: Mode = "heads"
    """`heads` trains two dense layers on the frozen ResNet50, `full` all of it, and `scratch` all from nothing."""
    backbone: Pretraining = "clip"
    """Whose weights `heads` and `full` start from: `clip` or `imagenet`."""
    rooms: tuple[str, ...] = ()
    """Train only these rooms."""
    distil: bool = False
    """In `full` and `scratch`, also learn to predict the second look's vectors."""
    epochs: PositiveInt | None = None
    """The most passes over the training set. Unset, 25 for `heads`, 3 for `full` and 30 for `scratch`."""
    patience: PositiveInt = 5
    """Stop after this many epochs without a better validation loss."""
    batch: PositiveInt | None = None
    """Photos in each worker's step. Unset, 256 for `heads` and else 16."""
    learning_rate: PositiveFloat | None = None
    """For one worker: of the heads in `heads`, and else of the backbone. Unset, it suits the mode."""
    photos_per_room: PositiveInt = 5_000
    """The most photos of any one room in the training set. This is what balances it."""
    row_group_bytes: PositiveInt = 4_000_000
    """The largest row group of the frozen training set. A worker holds about ten at a time."""
    mixed_precision: bool | None = None
    """Compute the backbone in bfloat16. Unset, where the GPU has it."""
    seed: NonNegativeInt = Field(0, lt=2**20)
    """Seeds the first weights, the order of the photos and their augmentation."""
    workers: PositiveInt | None = None
    """Horovod ranks. Unset, one process, or every slot of `hosts`."""
    hosts: str | None = Field(None, pattern=f"^{_HOST}(,{_HOST})*$")
    """Machines that SSH reaches, each with its number of workers: `a:4,b:4`."""
    on_spark: bool = False
    """Run the workers as tasks of the Spark cluster."""
    resume: bool = False
    """Carry on the newest unfinished run from its last checkpoint, if there is one."""
    tolerance: float = Field(0.02, ge=0, le=1)
    """The fall in a room's average precision that `promote` lets pass."""
    score_with: Literal["openvino", "keras"] = "openvino"
    """What runs the photo networks in Spark: `openvino` on CPUs, or `keras`, which uses a GPU if it finds one."""

    @model_validator(mode="after")
    def _is_possible(self) -> Self:
        if self.distil and self.mode == "heads":
            raise ValueError("distil teaches the backbone, so it needs mode full or scratch")
        if self.hosts and self.on_spark:
            raise ValueError("choose hosts or on_spark, not both")
        if self.hosts and self.ranks > self._slots:
            raise ValueError(f"the hosts have {self._slots} slots, too few for {self.workers} workers")
        return self

    @property
    def ranks(self) -> int:
        return self.workers or self._slots

    @property
    def needs_horovod(self) -> bool:
        return self.ranks > 1 or self.on_spark or self.hosts is not None

    @property
    def _slots(self) -> int:
        return sum(int(host.split(":")[1]) for host in self.hosts.split(",")) if self.hosts else 1
