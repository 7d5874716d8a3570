"""What takes the place of the photo networks, so that all around them can be timed."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

import numpy as np

from roomlens.snapshot import Snapshot
from roomlens_models.encoders import FIRST_PASS, SECOND_LOOK
from roomlens_models.vectors import Vectors, unit, unpack


@contextmanager
def without_photo_networks(real: Snapshot) -> Iterator[None]:
    """Each photo gets a blend of the vectors of two that had both looks in the `real` lake."""
    seen = real.rows(
        "select v.vector as one, s.vector as two from vectors v join second_looks s using (photo_id) order by photo_id"
    )
    looks = {FIRST_PASS: "one", SECOND_LOOK: "two"}
    vectors = {encoder.name: unpack((row[look] for row in seen), encoder.dimensions) for encoder, look in looks.items()}

    # Nested, so that it travels to Spark's workers whole.
    def blended(encoder: Path, photo_ids: list[str], threads: int) -> Vectors:
        one, other, share = np.array([[int(id[at : at + 8], 16) for at in (8, 16, 24)] for id in photo_ids]).T
        rows = vectors[encoder.name]
        return unit(rows[one % len(rows)] + np.float32(share / 16**8 / 2)[:, None] * rows[other % len(rows)])

    with (
        patch("roomlens_jobs.vision.encoding._ship", lambda job, encoder: encoder.name),
        patch("roomlens_jobs.vision.encoding.thumbnails_of", lambda photo_ids, lake: photo_ids),
        patch("roomlens_jobs.vision.encoding.photo_vectors", blended),
    ):
        yield
