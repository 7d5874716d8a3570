import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings as hypothesis_settings

from roomlens_jobs.lake import Lake
from roomlens_jobs.settings import Settings

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")

REFERENCE_DATA = Path(__file__).parents[2] / "shared" / "data"
# Tiny tables: compiling less, and shuffling less, is what makes them quick.
TEST_SPARK = {
    "spark.sql.shuffle.partitions": "2",
    "spark.driver.memory": "2g",
    "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:ReservedCodeCacheSize=256m",
}


def pytest_collection_modifyitems(items):
    for item in items:
        if "spark" in item.fixturenames:
            item.add_marker(pytest.mark.slow)


@pytest.fixture(scope="session")
def spark():
    from roomlens_jobs.spark import start_spark

    return start_spark(Settings(spark=TEST_SPARK))


@pytest.fixture(scope="session")
def reference_data():
    """Real feeds and photos. They belong to other people, so they lie beside the checkout and not in it."""
    if not REFERENCE_DATA.is_dir():
        pytest.skip(f"needs the reference data in {REFERENCE_DATA}")
    return REFERENCE_DATA


@pytest.fixture(scope="module")
def bucket():
    """An empty bucket on an S3 server of our own."""
    import boto3
    from moto.server import ThreadedMotoServer

    server = ThreadedMotoServer("127.0.0.1", port=0, verbose=False)
    server.start()
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("AWS_")]:
            patch.delenv(name)
        patch.setenv("AWS_ENDPOINT_URL", endpoint := f"http://127.0.0.1:{server.get_host_and_port()[1]}")
        for name in ("AWS_ALLOW_HTTP", "AWS_EC2_METADATA_DISABLED"):
            patch.setenv(name, "true")
        for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"):
            patch.setenv(name, "test")
        patch.setenv("AWS_REGION", "us-east-1")
        boto3.Session(region_name="us-east-1").client("s3", endpoint_url=endpoint).create_bucket(Bucket="homes")
        yield "s3://homes"
    server.stop()


@pytest.fixture
def lake(tmp_path):
    return Lake.open(str(tmp_path / "lake"), create=True)


@pytest.fixture
def job(spark, lake):
    from roomlens_jobs.job import Job

    return Job(spark, Settings(lake=lake.location), lake)


@pytest.fixture(scope="session")
def table(spark):
    """`table("listings", {"feed": "f", "listing_id": "1"}, ...)`: rows of a planned table, null where not given."""
    from roomlens_jobs.plan import TABLES

    def build(name, *rows):
        declared = TABLES[name]
        return spark.createDataFrame([[row.get(c.name) for c in declared.columns] for row in rows], declared.schema)

    return build


@pytest.fixture(scope="session")
def sample_feed(tmp_path_factory):
    """The demo's drawn catalogue. Copy it before changing it."""
    from roomlens.sample import draw_catalogue

    return draw_catalogue(tmp_path_factory.mktemp("feeds") / "sample")


@pytest.fixture(scope="session")
def sample_lake(spark, sample_feed, tmp_path_factory):
    """The sample after one whole run. Only for reading: `own_lake` is a copy to change."""
    import roomlens

    location = str(tmp_path_factory.mktemp("published") / "lake")
    roomlens.run(sample_feed, lake=location, spark=TEST_SPARK)
    return location


@pytest.fixture
def own_lake(sample_lake, tmp_path):
    return str(shutil.copytree(sample_lake, tmp_path / "own lake"))
