"""From weak labels to the live room model."""

from roomlens_jobs.plan.declarations import PHOTO_ID, Column, Stage, Table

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
)

STAGES = (
    Stage(
        "gather_labels",
        "Weigh captions and the second look into training targets.",
        reads=("photos", "vectors", "second_looks", "caption_labels", "golden_labels"),
        writes=("weak_labels",),
        settings=("second_look",),
        vocabularies=("rooms", "prompts"),
        cadence="weekly",
    ),
    Stage(
        "train",
        "Train the binary room models.",
        reads=("weak_labels", "vectors", "models"),
        writes=("models",),
        vocabularies=("rooms",),
        cadence="weekly",
    ),
    Stage("promote", "Make the newest room model the live one.", ("models",), ("live_model",), cadence="weekly"),
)
