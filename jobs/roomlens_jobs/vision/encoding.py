"""Running a photo network inside Spark."""

import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pyarrow as pa
from pyspark import SparkFiles, TaskContext
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from roomlens_jobs.job import Job, Result
from roomlens_jobs.lake import Lake, thumbnail_path
from roomlens_jobs.rounds import in_rounds, task_count
from roomlens_models.encoders import Backbone, Encoder, NetworkCache
from roomlens_models.inference import photo_vectors
from roomlens_models.vectors import pack

_PHOTOS_PER_TASK = 250
_PHOTOS_IN_MEMORY = 64
_FILES_TO_READ_WHOLE = 16


def network_cache(job: Job) -> NetworkCache:
    return NetworkCache(job.settings.cache.expanduser(), job.settings.weights, job.notify)


def vectors_of(table: DataFrame, encoder: Encoder | Backbone) -> DataFrame:
    return table.where(F.col("encoder") == encoder.name).drop("encoder")


def vectors_of_few(stored: DataFrame, photos: DataFrame) -> DataFrame:
    """For few enough photos to broadcast. A day's photos lie in a few files, so the others are not decoded."""
    ids = F.broadcast(photos.select("photo_id"))
    if len(stored.inputFiles()) > _FILES_TO_READ_WHOLE:
        ids, file = F.broadcast(ids.localCheckpoint()), F.col("_metadata.file_name")
        holding = stored.select("photo_id", file).join(ids, "photo_id", "left_semi").select("file_name").distinct()
        stored = stored.where(file.isin([row.file_name for row in holding.collect()]))
    return stored.join(ids, "photo_id", "left_semi")


def embed_unseen(job: Job, photos: DataFrame, table: str, stored: DataFrame, encoder: Encoder | Backbone) -> Result:
    """Embed each distinct photo once. Copies of it, and photos of earlier runs, reuse the vector."""
    is_readable = F.col("status") == "ok"
    rows, readable = photos.agg(F.count("*"), F.count_if(is_readable)).collect()[0]
    distinct = photos.where(is_readable).select("photo_id").distinct()
    pending = distinct.join(vectors_of(stored, encoder), "photo_id", "left_anti").cache()

    unseen = pending.count()
    before = Result(
        {}, rows_in=rows, reused=readable - unseen, dropped={"quarantined": rows - readable}, waiting=unseen
    )
    return in_rounds(
        job, pending, F.col("photo_id"), lambda some, count: {table: encode(job, some, count, encoder)}, before
    )


def encode(job: Job, photos: DataFrame, count: int, encoder: Encoder | Backbone) -> DataFrame:
    """Add `encoder` and `vector` to each of `count` rows. Only ids are shuffled: tasks fetch their own thumbnails."""
    schema = ", ".join(f"{name} {kind}" for name, kind in (*photos.dtypes, ("vector", "binary")))
    if not count:
        return photos.limit(0).withColumns({"vector": F.lit(None).cast("binary"), "encoder": F.lit(encoder.name)})
    lake, network = job.lake, _ship(job, encoder)

    def with_vectors(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        file, task = Path(SparkFiles.get(network)), TaskContext.get()
        if task and (gpus := task.resources().get("gpu")):
            os.environ.setdefault("CUDA_VISIBLE_DEVICES", ",".join(gpus.addresses))
        for part in (b.slice(at, _PHOTOS_IN_MEMORY) for b in batches for at in range(0, len(b), _PHOTOS_IN_MEMORY)):
            thumbnails = thumbnails_of(part["photo_id"].to_pylist(), lake)
            vectors = pa.array(pack(photo_vectors(file, thumbnails, task.cpus() if task else 1)), pa.binary())
            yield pa.RecordBatch.from_arrays([*part.columns, vectors], [*part.schema.names, "vector"])

    tasks = task_count(job, count, _PHOTOS_PER_TASK)
    return photos.repartition(tasks).mapInArrow(with_vectors, schema).withColumn("encoder", F.lit(encoder.name))  # type: ignore[arg-type]


def thumbnails_of(photo_ids: list[str], lake: Lake) -> list[bytes]:
    with ThreadPoolExecutor(16) as pool:
        fetch = pool.map if lake.is_remote else map  # threads only pay where there is latency to hide
        return list(fetch(lake.read, map(thumbnail_path, photo_ids)))


def _ship(job: Job, encoder: Encoder | Backbone) -> str:
    """Executors get the driver's files, so they need no model hub; and for OpenVINO's, no TensorFlow."""
    if job.settings.training.score_with == "keras":
        files = [network_cache(job).keras_file(encoder)]
    else:
        files = [network := network_cache(job).photo_network(encoder), network.with_suffix(".bin")]
    for file in files:
        job.spark.sparkContext.addFile(str(file))
    return files[0].name
