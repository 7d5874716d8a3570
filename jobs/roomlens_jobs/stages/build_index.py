"""The approximate index: shards that are written once, and left alone while most of their photos stay."""

import math
from hashlib import sha256

import pyarrow as pa
from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F

from roomlens_jobs.job import Job, Result
from roomlens_jobs.lake import shard_path
from roomlens_jobs.plan import TABLES
from roomlens_jobs.vision.encoding import vectors_of, vectors_of_few
from roomlens_jobs.vision.looks import Looks
from roomlens_models.encoders import FIRST_PASS, SECOND_LOOK, Encoder
from roomlens_models.neighbours import build_shard
from roomlens_models.vectors import unpack

SHARD_PHOTOS = 100_000
# A shard that has fewer photos left is made again with the new ones, so that neither crumbs nor gaps pile up.
LEAST_PHOTOS = 50_000
_MOST_BROADCAST = 500_000


def run(job: Job, photos: DataFrame, vectors: DataFrame, second_looks: DataFrame, search_index: DataFrame) -> Result:
    looks, parts, wanted, reused = Looks(job, photos, vectors, second_looks), [], 0, 0
    for encoder, stored, ids in (
        (FIRST_PASS, vectors_of(vectors, FIRST_PASS), looks.photo_ids),
        (SECOND_LOOK, vectors_of(second_looks, SECOND_LOOK), looks.second.select("photo_id")),
    ):
        kept = worth_keeping(search_index.where(F.col("encoder") == encoder.name), ids).cache()
        total, standing = ids.count(), kept.count()
        wanted, reused = wanted + total, reused + standing
        parts.append(kept)
        if new := total - standing:
            pending = among(stored, ids.join(kept, "photo_id", "left_anti"), new)
            parts.append(into_shards(job, pending, new, encoder))
    index = parts.pop()
    for part in parts:
        index = index.unionByName(part)
    return Result({"search_index": index}, rows_in=wanted, reused=reused)


def among(stored: DataFrame, ids: DataFrame, count: int) -> DataFrame:
    """Vectors are spared a shuffle where few of them are wanted, as each day, or few are not, as at first."""
    if count < _MOST_BROADCAST:
        return vectors_of_few(stored, ids)
    unwanted = stored.select("photo_id").join(ids, "photo_id", "left_anti").localCheckpoint()
    return stored.join(
        F.broadcast(unwanted) if unwanted.count() < _MOST_BROADCAST else unwanted, "photo_id", "left_anti"
    )


def worth_keeping(index: DataFrame, photo_ids: DataFrame) -> DataFrame:
    staying = index.join(photo_ids, "photo_id", "left_semi")
    return (
        staying.withColumn("left", F.count("*").over(Window.partitionBy("shard")))
        .where(F.col("left") >= LEAST_PHOTOS)
        .drop("left")
    )


def into_shards(job: Job, vectors: DataFrame, count: int, encoder: Encoder) -> DataFrame:
    lake = job.lake

    def write_shard(rows: pa.Table) -> pa.Table:
        rows = rows.sort_by("photo_id")
        content = build_shard(unpack(rows["vector"].to_pylist(), encoder.dimensions))
        # Named by its photos, so that the same catalogue always gives the same table.
        name = sha256(" ".join([encoder.name, *rows["photo_id"].to_pylist()]).encode()).hexdigest()[:32]
        lake.write(shard_path(name), content)
        same = {"encoder": pa.repeat(encoder.name, len(rows)), "shard": pa.repeat(name, len(rows))}
        return pa.table({"photo_id": rows["photo_id"], **same, "slot": pa.array(range(len(rows)), pa.int32())})

    shard = F.pmod(F.xxhash64("photo_id"), F.lit(math.ceil(count / SHARD_PHOTOS)))
    return vectors.select("photo_id", "vector").groupBy(shard).applyInArrow(write_shard, TABLES["search_index"].schema)
