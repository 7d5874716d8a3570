"""From photos to vectors, rooms and collections."""

from roomlens_jobs.plan.declarations import PHOTO_ID, Column, Stage, Table

ENCODER = Column("encoder", "string", "The network that made the vector. Vectors of two encoders are never compared")
VECTOR = Column("vector", "binary", "A unit vector, as little-endian 16-bit floats")

TABLES = (
    Table(
        "vectors",
        "The first pass: one vector for each distinct photo.",
        key=("photo_id", "encoder"),
        columns=(PHOTO_ID, ENCODER, VECTOR),
        grows=True,
    ),
    Table(
        "second_looks",
        "The stronger model's vectors, for the photos where they change most.",
        key=("photo_id", "encoder"),
        columns=(PHOTO_ID, ENCODER, VECTOR, Column("reason", "string", "The room or phrase that most needed it")),
        grows=True,
    ),
)

STAGES = (
    Stage(
        "embed",
        "Put each photo that has no vector yet through the ResNet50.",
        reads=("photos", "vectors"),
        writes=("vectors",),
        conserves_rows=True,
    ),
    Stage(
        "second_look",
        "Show the stronger model the likely tops of collections, doubtful rooms and doubtful captions.",
        reads=("photos", "vectors", "second_looks", "caption_labels", "phrases", "mentions"),
        writes=("second_looks",),
        settings=("second_look",),
        vocabularies=("rooms", "prompts"),
        follows=("photos", "vectors", "caption_labels", "mentions"),
        conserves_rows=True,
    ),
)
