"""Running a photo network inside Spark."""

import math
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pyarrow as pa
from pyspark import SparkFiles, TaskContext
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from roomlens_jobs.job import Job
from roomlens_jobs.lake import thumbnail_path
from roomlens_models.encoders import Encoder, NetworkCache
from roomlens_models.inference import photo_vectors
from roomlens_models.vectors import pack

_PHOTOS_PER_TASK = 250
_PHOTOS_IN_MEMORY = 64


def network_cache(job: Job) -> NetworkCache:
    return NetworkCache(job.settings.cache.expanduser(), job.settings.weights, job.notify)


def vectors_of(table: DataFrame, encoder: Encoder) -> DataFrame:
    return table.where(F.col("encoder") == encoder.name).drop("encoder")


def encode(job: Job, photos: DataFrame, count: int, encoder: Encoder) -> DataFrame:
    """Add `encoder` and `vector` to each of `count` rows. Only ids are shuffled: tasks fetch their own thumbnails."""
    schema = ", ".join(f"{name} {kind}" for name, kind in (*photos.dtypes, ("vector", "binary")))
    if not count:
        return photos.limit(0).withColumns({"vector": F.lit(None).cast("binary"), "encoder": F.lit(encoder.name)})
    lake, network = job.lake, _ship(job, network_cache(job).photo_network(encoder))

    def with_vectors(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        file, task = Path(SparkFiles.get(network)), TaskContext.get()
        with ThreadPoolExecutor(16) as pool:
            fetch = pool.map if lake.is_remote else map  # threads only pay where there is latency to hide
            for part in (b.slice(at, _PHOTOS_IN_MEMORY) for b in batches for at in range(0, len(b), _PHOTOS_IN_MEMORY)):
                thumbnails = list(fetch(lake.read, map(thumbnail_path, part["photo_id"].to_pylist())))
                vectors = pa.array(pack(photo_vectors(file, thumbnails, task.cpus() if task else 1)), pa.binary())
                yield pa.RecordBatch.from_arrays([*part.columns, vectors], [*part.schema.names, "vector"])

    cores = job.spark.sparkContext.defaultParallelism
    tasks = cores * math.ceil(count / _PHOTOS_PER_TASK / cores)
    return photos.repartition(tasks).mapInArrow(with_vectors, schema).withColumn("encoder", F.lit(encoder.name))  # type: ignore[arg-type]


def _ship(job: Job, network: Path) -> str:
    """Executors get the driver's export, so they need neither TensorFlow nor the model hub."""
    for file in (network, network.with_suffix(".bin")):
        job.spark.sparkContext.addFile(str(file))
    return network.name
