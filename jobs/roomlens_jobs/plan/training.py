"""From weak labels to the live room model."""

from roomlens_jobs.plan.declarations import PHOTO_ID, Column, Stage, Table
from roomlens_jobs.plan.vision import ENCODER, VECTOR

VERSION = Column("version", "string", "Hash of the model's weights, which are under `models/` in the lake")

TABLES = (
    Table(
        "weak_labels",
        "What the room models learn from: captions, tags and the second look. Golden photos and their copies are out.",
        key=("photo_id",),
        columns=(
            PHOTO_ID,
            Column("targets", "map<string,float>", "The chance of each room. A room that is in doubt is missing"),
            Column("teacher", "string", "`second_look`, `caption` or `first_pass`: the best signal that it had"),
            Column("split", "string", "`train` or `validation`. No listing or duplicate group is in both"),
        ),
        references={"photos": ("photo_id",)},
    ),
    Table(
        "models",
        "Every room model that has been trained.",
        key=("version", "trained_at"),
        columns=(
            VERSION,
            Column("trained_at", "timestamp", "When its training began"),
            Column("photos", "bigint", "Photos that it learned from"),
        ),
        grows=True,
    ),
    Table("live_model", "The one room model that scores photos.", ("version",), (VERSION,), {"models": ("version",)}),
    Table(
        "backbone_vectors",
        "Vectors for room models that have a backbone of their own. Phrases and search never use them.",
        key=("photo_id", "encoder"),
        columns=(PHOTO_ID, ENCODER, VECTOR),
        grows=True,
    ),
)

STAGES = (
    Stage(
        "gather_labels",
        "Weigh captions and the second look into balanced training targets.",
        reads=("photos", "vectors", "second_looks", "caption_labels", "golden_labels"),
        writes=("weak_labels",),
        settings=("second_look", "training"),
        vocabularies=("rooms", "prompts"),
        cadence="weekly",
    ),
    Stage(
        "train",
        "Freeze the training set, train the binary room models on it, and register them.",
        reads=("weak_labels", "photos", "vectors", "second_looks", "golden_labels", "models"),
        writes=("models",),
        settings=("training",),
        vocabularies=("rooms", "prompts"),
        cadence="weekly",
    ),
    Stage(
        "promote",
        "Make the newest room model, or the one asked for, live unless it is worse on the golden set.",
        reads=("models", "photos", "vectors", "golden_labels", "live_model"),
        writes=("live_model",),
        vocabularies=("rooms",),
        decisions=("promotions",),
        cadence="weekly",
    ),
    Stage(
        "re_embed",
        "If the live model has a backbone of its own, put each photo through it once.",
        reads=("photos", "live_model", "backbone_vectors"),
        writes=("backbone_vectors",),
        conserves_rows=True,
    ),
)
