"""Give each listing's photos their content, and group copies of one picture."""

from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F

from roomlens_jobs.errors import FeedError
from roomlens_jobs.job import Job, Result
from roomlens_jobs.photos.files import FILE, latest_readings
from roomlens_models.appearance import COPY_DISTANCE, HASH_BITS

# Copies agree on a whole band or more, and among 20M other pictures a band this wide seldom repeats by chance.
_BAND_BYTES = 4
_BANDS = HASH_BITS // 8 // _BAND_BYTES
_MOST_BROADCAST = 10_000_000


def run(job: Job, listings: DataFrame, photo_refs: DataFrame, photo_files: DataFrame) -> Result:
    photos = with_content(photo_refs, photo_files).localCheckpoint()
    total = _count_and_report(job, listings, photos)
    originals = least_copy(photos.where(F.isnotnull("perceptual_hash")))
    grouped = photos.join(originals, "photo_id", "left").withColumn("duplicate_group", F.coalesce("least", "photo_id"))
    return Result({"photos": grouped}, rows_in=total)


def with_content(photo_refs: DataFrame, photo_files: DataFrame) -> DataFrame:
    refused = photo_refs.where(F.isnotnull("refusal")).withColumn("error", F.col("refusal"))
    read = photo_refs.where(F.isnull("refusal")).join(latest_readings(photo_files), FILE, "left")
    photos = read.unionByName(refused, allowMissingColumns=True).drop(*FILE)
    unread = F.when(F.isnull("status"), "not read yet")
    return photos.withColumns(
        {"error": F.coalesce("error", unread), "status": F.coalesce("status", F.lit("quarantined"))}
    )


def least_copy(pictures: DataFrame) -> DataFrame:
    """`photo_id` and `least`, for each picture that is a copy of one with a lesser id.

    A picture is compared only with the first in each of its buckets, so the cost stays linear however full they get.
    """
    bands = [F.substring("perceptual_hash", band * _BAND_BYTES + 1, _BAND_BYTES) for band in range(_BANDS)]
    bucket = F.explode(F.array(*(F.xxhash64(F.lit(at), band) for at, band in enumerate(bands)))).alias("bucket")
    # Nearly every bucket holds one picture. Finding the others takes a number for each, and no sorting.
    crowded = pictures.select(bucket).groupBy("bucket").count().where("count > 1").select("bucket").localCheckpoint()
    crowded = F.broadcast(crowded) if crowded.count() < _MOST_BROADCAST else crowded
    banded = pictures.select("photo_id", "perceptual_hash", bucket).join(crowded, "bucket", "left_semi")
    numbers = F.array(*(F.conv(F.hex(band), 16, 10).cast("long") for band in bands))
    banded = banded.select("photo_id", "bucket", numbers.alias("bands"))
    first = F.first(F.struct("photo_id", "bands")).over(Window.partitionBy("bucket").orderBy("photo_id"))
    distance = sum(
        (F.bit_count(F.col("bands")[b].bitwiseXOR(F.col("first.bands")[b])) for b in range(_BANDS)), F.lit(0)
    )
    is_copy = (F.col("first.photo_id") < F.col("photo_id")) & (distance <= COPY_DISTANCE)
    links = (
        banded.withColumn("first", first).where(is_copy).groupBy("photo_id").agg(F.min("first.photo_id").alias("least"))
    )
    return _followed_to_the_end(links)


def _followed_to_the_end(links: DataFrame) -> DataFrame:
    """A copy of a copy joins the original. Each pass halves every chain."""
    while True:
        links = links.localCheckpoint()
        onward = links.join(links.toDF("least", "lesser"), "least", "left")
        if onward.where(F.isnotnull("lesser")).isEmpty():
            return links
        links = onward.select("photo_id", F.coalesce("lesser", "least").alias("least"))


def _count_and_report(job: Job, listings: DataFrame, photos: DataFrame) -> int:
    """The number of photos. A feed with none that is readable is an error."""
    feeds = listings.select("feed").distinct()
    tallies = (
        photos.unionByName(feeds, allowMissingColumns=True)
        .groupBy("feed")
        .agg(F.count("source"), F.count("error"), F.mode("error", deterministic=True))
    )
    total = 0
    for feed, count, quarantined, cause in sorted(tallies.collect()):
        if not count:
            raise FeedError(f"The feed {feed} has no readable photo: none of its listings has a photo.")
        if quarantined == count:
            raise FeedError(f"The feed {feed} has no readable photo among {count:,}. The commonest cause: {cause}")
        if quarantined:
            job.notify(f"{feed}: {quarantined:,} of {count:,} photos are quarantined. The commonest cause: {cause}")
        total += count
    return total
