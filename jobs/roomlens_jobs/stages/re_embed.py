"""Vectors from the live model's own backbone. The first pass stays, since only it can be compared with text."""

from pyspark.sql import DataFrame

from roomlens_jobs.job import Job, Result
from roomlens_jobs.vision.encoding import embed_unseen
from roomlens_jobs.vision.registry import load_model


def run(job: Job, photos: DataFrame, live_model: DataFrame, backbone_vectors: DataFrame) -> Result:
    backbone = load_model(job.lake, live_model.collect()[0].version).backbone
    if backbone is None:
        return Result({"backbone_vectors": backbone_vectors.limit(0)}, rows_in=0)
    result = embed_unseen(job, photos, "backbone_vectors", backbone_vectors, backbone)
    if to_do := result.rows_in - result.reused - sum(result.dropped.values()):
        job.notify(
            f"{to_do:,} photos must go through {backbone.name}, for {to_do * backbone.dimensions * 2e-6:,.1f} MB "
            f"of vectors. The work is saved every {job.settings.photos_per_commit:,} photos."
        )
    return result
