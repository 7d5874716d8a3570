"""The jars that Spark needs for S3 and for Delta, and the properties that put them to use."""

import os
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path


@dataclass(frozen=True)
class Package:
    coordinates: str  # in Maven Central

    @property
    def is_installed(self) -> bool:
        """Among Spark's own jars, as in the image. Otherwise Spark downloads it on first use."""
        spec = find_spec("pyspark")
        home = Path(os.environ.get("SPARK_HOME") or Path(spec.origin if spec and spec.origin else "").parent)
        return any(home.glob(f"jars/*{self.coordinates.split(':')[1]}-*.jar"))

    @property
    def is_downloaded(self) -> bool:
        group, artifact, version = self.coordinates.split(":")
        return any(Path.home().glob(f".ivy2*/jars/{group}_{artifact}-{version}.jar"))


S3 = Package("org.apache.hadoop:hadoop-aws:3.4.1")
DELTA = Package("io.delta:delta-spark_4.0_2.13:4.4.1")

DELTA_PROPERTIES = {
    "spark.sql.extensions": "io.delta.sql.DeltaSparkSessionExtension",
    "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.delta.catalog.DeltaCatalog",
}


def s3_properties() -> dict[str, str]:
    """Hadoop follows the same `AWS_*` variables as the rest of Roomlens, so that both reach the same store."""
    endpoint = os.environ.get("AWS_ENDPOINT_URL") or os.environ.get("AWS_ENDPOINT")
    region = os.environ.get("AWS_REGION") or os.environ.get("AWS_DEFAULT_REGION") or "us-east-1"
    elsewhere = {"endpoint": endpoint, "path.style.access": "true"} if endpoint else {}
    return {f"spark.hadoop.fs.s3a.{name}": value for name, value in {"endpoint.region": region, **elsewhere}.items()}
