"""The Spark session."""

import os
import shutil
import sys
from typing import Any

from pyspark.sql import SparkSession

from roomlens_jobs import jars
from roomlens_jobs.errors import RoomlensError
from roomlens_jobs.settings import Settings

_EVERYWHERE = {
    "spark.app.name": "roomlens",
    "spark.sql.session.timeZone": "UTC",
    "spark.sql.parquet.compression.codec": "zstd",
    "spark.sql.parquet.outputTimestampType": "TIMESTAMP_MICROS",
    "spark.sql.execution.arrow.pyspark.enabled": "true",
    "spark.sql.execution.arrow.maxRecordsPerBatch": "2048",
    "spark.ui.showConsoleProgress": "false",
    "spark.python.sql.dataFrameDebugging.enabled": "false",  # several calls to the JVM for each expression
    # A manifest names its files, so no job is needed to list them.
    "spark.sql.sources.parallelPartitionDiscovery.threshold": "4096",
}


def start_spark(settings: Settings, *packages: jars.Package) -> SparkSession:
    """A session on this machine, unless spark-submit or the `spark` setting names a cluster."""
    if not (shutil.which("java") or os.environ.get("JAVA_HOME")):
        raise RoomlensError("Spark needs Java 17 or 21: `apt install openjdk-17-jdk` or `brew install openjdk@17`.")
    os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    submitted = "PYSPARK_GATEWAY_PORT" in os.environ
    on_this_machine = not submitted and str(settings.spark.get("spark.master", "local")).startswith("local")
    properties = spark_properties(settings, *packages, on_this_machine=on_this_machine)
    return SparkSession.builder.config(map=properties).getOrCreate()


def spark_properties(settings: Settings, *packages: jars.Package, on_this_machine: bool) -> dict[str, Any]:
    """The user's properties come last, except that their packages join ours."""
    needed = {*packages, *([jars.S3] if settings.lake.startswith("s3://") else [])}
    properties: dict[str, Any] = {
        **_EVERYWHERE,
        **(_local_properties() if on_this_machine else {}),
        **(jars.s3_properties() if jars.S3 in needed else {}),
        **(jars.DELTA_PROPERTIES if jars.DELTA in needed else {}),
        **settings.spark,
    }
    if missing := sorted(package.coordinates for package in needed if not package.is_installed):
        theirs = str(properties.get("spark.jars.packages", ""))
        properties["spark.jars.packages"] = ",".join(filter(None, [*missing, theirs]))
    return properties


def _local_properties() -> dict[str, str]:
    memory_gb = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") // 2**30
    return {
        "spark.master": "local[*]",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.memory": f"{max(memory_gb // 4, 1)}g",
        "spark.driver.extraJavaOptions": "-XX:+UseParallelGC",
        "spark.ui.enabled": "false",
        "spark.sql.shuffle.partitions": str(8 * (os.cpu_count() or 1)),
    }
