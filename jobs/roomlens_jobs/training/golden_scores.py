"""What a room model alone, with no caption and no second look, says of the golden photos."""

import hashlib
import io

import numpy as np
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from roomlens_jobs.errors import RoomlensError
from roomlens_jobs.job import Job
from roomlens_jobs.training.gate import Judged
from roomlens_jobs.vision.encoding import encode, vectors_of
from roomlens_jobs.vision.golden import judged_photos
from roomlens_jobs.vision.registry import RoomModel
from roomlens_models.vectors import Vectors, unpack


class GoldenScores:
    def __init__(self, job: Job, golden_labels: DataFrame, photos: DataFrame, vectors: DataFrame) -> None:
        self.job, self.vectors = job, vectors
        judged = judged_photos(golden_labels.where(F.col("task") == "room"), photos)
        self.labels = judged.toArrow().sort_by("photo_id").to_pandas()

    def of(self, model: RoomModel) -> dict[str, Judged]:
        if self.labels.empty:
            return {}
        photo_ids, rows = np.unique(self.labels.photo_id.to_numpy(str), return_inverse=True)
        log_odds = self._log_odds(model, photo_ids.tolist()).astype(np.float64)
        return {
            room: Judged(log_odds[rows[of_room.index], column], of_room.present.to_numpy(), of_room.tunes.to_numpy())
            for column, room in enumerate(model.heads.rooms)
            if len(of_room := self.labels[self.labels.label == room])
        }

    def _log_odds(self, model: RoomModel, photo_ids: list[str]) -> Vectors:
        """Kept beside the model, since a backbone of its own has to see each photo."""
        job, seen = self.job, hashlib.sha256(" ".join([model.encoder.name, *photo_ids]).encode()).hexdigest()[:16]
        path = f"models/{model.version}/golden/{seen}.npy"
        if not job.lake.exists(path):
            wanted = job.spark.createDataFrame(self.labels[["photo_id"]].drop_duplicates())
            if model.backbone:
                job.notify(f"Putting {len(photo_ids):,} golden photos through {model.backbone.name}.")
                found = encode(job, wanted, len(photo_ids), model.backbone)
            else:
                found = vectors_of(self.vectors, model.encoder).join(F.broadcast(wanted), "photo_id", "inner")
            packed = found.toArrow().sort_by("photo_id")["vector"].to_pylist()
            if len(packed) != len(photo_ids):
                raise RoomlensError("Some golden photos have no vector yet. Run `roomlens stage embed` first.")
            content = io.BytesIO()
            np.save(content, model.heads(unpack(packed, model.encoder.dimensions)))
            job.lake.write(path, content.getvalue())
        return np.asarray(np.load(io.BytesIO(job.lake.read(path))))
