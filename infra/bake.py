"""Puts the jars and the exported networks into the image, so that no run downloads anything."""

import os
from pathlib import Path
from shutil import move
from tempfile import TemporaryDirectory

from roomlens_jobs import jars
from roomlens_jobs.settings import Settings
from roomlens_jobs.spark import start_spark
from roomlens_models.encoders import FIRST_PASS, SECOND_LOOK, NetworkCache


def bake_jars() -> None:
    with TemporaryDirectory() as downloads:
        start_spark(Settings(spark={"spark.jars.ivy": downloads}), jars.S3, jars.DELTA).stop()
        for jar in Path(downloads, "jars").iterdir():
            # Their other dependencies are libraries of which Spark has its own versions.
            if jar.name.startswith(("io.delta", "io.unitycatalog", "org.apache.hadoop_hadoop-aws", "software.amazon")):
                move(jar, Path(os.environ["SPARK_HOME"], "jars"))


def bake_networks() -> None:
    cache = NetworkCache(Settings().cache, notify=print)
    for encoder in (FIRST_PASS, SECOND_LOOK):
        cache.photo_network(encoder)
        cache.text_vectors(encoder, ["kitchen"])


if __name__ == "__main__":
    bake_jars()
    bake_networks()
