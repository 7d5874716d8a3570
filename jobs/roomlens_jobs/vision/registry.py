"""The room models in the lake: weights, what each learned from, and how each did.

models/VERSION/    heads.npz, card.json, labels.parquet, golden/ (its scores), and backbone (a name) if it has one
backbones/NAME.npz
promotions/        the log of requests to make a model live
verdicts/          the log of what the gate decided
"""

from dataclasses import dataclass
from datetime import datetime
from functools import partial

from pydantic import BaseModel

from roomlens_jobs.lake import Lake, Log
from roomlens_jobs.settings.training import TrainingSettings
from roomlens_models.encoders import FIRST_PASS, Backbone, Encoder
from roomlens_models.heads import RoomHeads
from roomlens_models.training.course import Course, Epoch


@dataclass(frozen=True)
class RoomModel:
    heads: RoomHeads
    backbone: Backbone | None = None

    @property
    def version(self) -> str:
        return self.heads.version

    @property
    def encoder(self) -> Encoder | Backbone:
        """The only network whose vectors the heads understand."""
        return self.backbone or FIRST_PASS


class RoomReport(BaseModel):
    """One room on the reporting half of the golden set, at the threshold that the tuning half gives."""

    room: str
    positives: int
    average_precision: float
    threshold: float
    precision: float | None
    recall: float


class Card(BaseModel):
    version: str
    trained_at: datetime
    run: str  # its folder in the lake, where the TensorBoard logs stay
    settings: TrainingSettings
    course: Course
    epochs: list[Epoch]
    report: list[RoomReport]


class Request(BaseModel):
    version: str
    override: str | None = None  # the reason for going live whatever the golden set says
    by: str
    at: datetime


class Verdict(BaseModel):
    candidate: str
    against: str | None  # the model that was live
    refusal: str | None = None
    override: str | None = None  # who put it live against the gate, and why
    at: datetime
    # How far the two logs had come. It is kept here, where a rollback does not rewind it.
    models_seen: int
    requests_seen: int


def save_model(lake: Lake, model: RoomModel) -> None:
    if model.backbone:
        lake.write(f"models/{model.version}/backbone", model.backbone.name.encode())
    lake.write(f"models/{model.version}/heads.npz", model.heads.to_bytes())


def load_model(lake: Lake, version: str) -> RoomModel:
    heads = RoomHeads.from_bytes(lake.read(f"models/{version}/heads.npz"))
    if not lake.exists(f"models/{version}/backbone"):
        return RoomModel(heads)
    return RoomModel(heads, _backbone(lake, lake.read(f"models/{version}/backbone").decode(), len(heads.hidden_kernel)))


def save_backbone(lake: Lake, name: str, dimensions: int, archive: bytes) -> Backbone:
    lake.write(f"backbones/{name}.npz", archive)
    return _backbone(lake, name, dimensions)


def save_card(lake: Lake, card: Card) -> None:
    lake.write(f"models/{card.version}/card.json", card.model_dump_json(indent=1).encode())


def cards(lake: Lake) -> list[Card]:
    """Every version, the newest last."""
    found = (Card.model_validate_json(lake.read(path)) for path in lake.paths("models") if path.endswith("/card.json"))
    return sorted(found, key=lambda card: card.trained_at)


def promotions(lake: Lake) -> Log[Request]:
    return lake.log("promotions", Request)


def verdicts(lake: Lake) -> Log[Verdict]:
    return lake.log("verdicts", Verdict)


def _backbone(lake: Lake, name: str, dimensions: int) -> Backbone:
    return Backbone(name, dimensions, partial(lake.read, f"backbones/{name}.npz"))
