"""Fetch, hash and decode each new or changed photo, and keep a thumbnail."""

from functools import partial
from hashlib import sha256

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_schema

from roomlens_jobs.job import Job, Result
from roomlens_jobs.photos.files import FILE, latest_readings
from roomlens_jobs.photos.reading import FINDINGS, read_photos
from roomlens_jobs.rounds import in_rounds, task_count
from roomlens_jobs.tables import empty_table


def run(job: Job, photo_refs: DataFrame, photo_files: DataFrame) -> Result:
    settings = sha256(job.settings.photos.model_dump_json().encode()).hexdigest()[:16]
    wanted = photo_refs.where(F.isnull("refusal")).select(FILE).distinct()
    files = wanted.join(latest_readings(photo_files), FILE, "left")

    may_go_better = F.col("retry") | ((F.col("status") != "ok") & (F.col("settings") != settings))
    is_due = F.isnull("read_at") | (may_go_better & (F.col("read_at") < F.lit(job.started_at)))
    files = files.select(*FILE, is_due.alias("is_due")).cache()
    [(total, waiting)] = files.agg(F.count("*"), F.count_if("is_due")).collect()

    def read(some: DataFrame, count: int) -> dict[str, DataFrame]:
        found = _read(job, some, count) if count else empty_table(job.spark, "photo_files")
        return {"photo_files": found.withColumns({"read_at": F.lit(job.started_at), "settings": F.lit(settings)})}

    failed_just_now = F.col("retry") & (F.col("read_at") >= F.lit(job.started_at))
    before = Result(
        {},
        rows_in=total,
        reused=total - waiting,
        waiting=waiting,
        unfinished=lambda table: not table("photo_files").where(failed_just_now).isEmpty(),
    )
    return in_rounds(job, files.where("is_due").select(FILE), F.xxhash64(*FILE), read, before)


def _read(job: Job, files: DataFrame, count: int) -> DataFrame:
    """Tasks cannot talk to each other, so each gets a fixed share of a host's connections."""
    context, connections = job.spark.sparkContext, job.settings.photos.connections_per_host
    cores = context.defaultParallelism
    sharers = min(cores, connections)
    # On one machine no more tasks run at once than it has cores. A cluster may grow, so there the tasks are fixed.
    cores_bound_the_sharers = cores <= connections and str(context.master).split("[")[0] == "local"
    task = F.col("uri") if cores_bound_the_sharers else _one_of_its_hosts_lanes(sharers)
    read = partial(
        read_photos, lake=job.lake, settings=job.settings.photos, connections_per_host=connections // sharers
    )
    return files.repartition(task_count(job, count, 1_000), task).mapInArrow(read, from_arrow_schema(FINDINGS))


def _one_of_its_hosts_lanes(lanes: int) -> Column:
    host = F.regexp_extract(F.lower("uri"), r"^https?://(?:[^/?#]*@)?([^/?#:]+)", 1)
    return F.when(host == "", F.col("uri")).otherwise(F.concat_ws(" ", host, F.pmod(F.xxhash64("uri"), F.lit(lanes))))
