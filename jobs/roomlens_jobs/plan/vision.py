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
)

STAGES = (
    Stage(
        "embed",
        "Put each photo that has no vector yet through the ResNet50.",
        reads=("photos", "vectors"),
        writes=("vectors",),
        conserves_rows=True,
    ),
)
