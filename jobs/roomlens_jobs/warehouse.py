"""A release as tables in a Spark catalog."""

from roomlens_jobs import jars
from roomlens_jobs.lake import Lake
from roomlens_jobs.plan import TABLES
from roomlens_jobs.records import find_release
from roomlens_jobs.settings import Settings
from roomlens_jobs.spark import start_spark
from roomlens_jobs.tables import read_table, spark_url
from roomlens_jobs.takedowns import current_takedowns


def export_to_catalog(
    lake: Lake, settings: Settings, namespace: str, location: str | None, release: int | None
) -> dict[str, int]:
    """Replace each table of `namespace`, and return their row counts. With no `location`, the catalog chooses one."""
    number, manifest = find_release(lake, release)
    served = current_takedowns(lake).removed_from
    destination = Lake.at(location) if location else None
    on_s3 = [jars.S3] if destination and destination.is_remote else []
    spark = start_spark(settings, jars.DELTA, *on_s3)
    quoted = ".".join(f"`{part.replace('`', '``')}`" for part in namespace.split("."))
    spark.sql(f"create namespace if not exists {quoted}")
    rows = {}
    for name in (name for name in manifest.tables if name in TABLES and not TABLES[name].grows):
        table = served(read_table(spark, lake, name, manifest.tables[name]))
        writer = table.writeTo(f"{quoted}.{name}").using("delta").tableProperty("roomlens.release", str(number))
        (writer.tableProperty("location", spark_url(destination, name)) if destination else writer).createOrReplace()
        rows[name] = table.count()
    return rows
