"""Training the room heads on stored vectors."""

import numpy as np
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from roomlens_jobs.job import Job, Result
from roomlens_jobs.tables import table_of
from roomlens_jobs.vision.encoding import network_cache, vectors_of
from roomlens_jobs.vision.prompts import ask_rooms
from roomlens_jobs.vision.registry import save_heads
from roomlens_jobs.vocabulary import load_rooms
from roomlens_models.encoders import FIRST_PASS
from roomlens_models.training import train_heads
from roomlens_models.vectors import unpack


def run(job: Job, weak_labels: DataFrame, vectors: DataFrame, models: DataFrame) -> Result:
    rooms = list(load_rooms(job.settings))
    in_order = F.transform(F.lit(rooms), lambda room: F.col("targets")[room]).alias("targets")
    examples = vectors_of(vectors, FIRST_PASS).join(F.broadcast(weak_labels.select("photo_id", in_order)), "photo_id")
    rows = examples.toArrow().sort_by("photo_id")
    prompts = ask_rooms(FIRST_PASS, network_cache(job), job.settings).centres
    photos = unpack(rows["vector"].to_pylist(), FIRST_PASS.dimensions)
    heads = train_heads(photos, np.array(rows["targets"].to_pylist(), np.float32), rooms, prompts)
    save_heads(job.lake, heads)
    model = {"version": heads.version, "trained_at": job.started_at, "photos": len(rows)}
    return Result({"models": table_of(job.spark, "models", [model])}, rows_in=len(rows))
