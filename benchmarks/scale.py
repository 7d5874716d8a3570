"""Every stage and its checks on a generated catalogue, and then on a day's change of 1%.

    python benchmarks/scale.py REAL_LAKE FOLDER PHOTOS

Descriptions are shuffled from the real lake's sentences, and captions drawn from its captions. No photo is read and no
photo network runs: each generated photo gets a blend of two real ones' vectors. FOLDER/lake is left for
interfaces.py.
"""

import shutil
import sys
import time
from contextlib import suppress
from pathlib import Path
from threading import Thread
from unittest.mock import patch

import psutil
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from stand_ins import without_photo_networks

import roomlens
from roomlens.queries import open_snapshot
from roomlens.snapshot import Snapshot
from roomlens_jobs.job import Job
from roomlens_jobs.rounds import task_count

_LISTINGS = """
    with said as (select unnest(regexp_extract_all(description, '[^.!?\n]{20,300}[.!?]')) as sentence from listings),
    numbered as (select row_number() over (order by sentence) - 1 as pick, sentence from (select distinct * from said))
    select id::text as listing_id, string_agg(sentence, ' ' order by place) as description,
           100000 + hash(id) % 900000 as price, 1 + id % 5 as bedrooms, 'Town ' || id % 1000 as location
    from (select *, (hash(id * 8 + place) % (select count(*) from numbered))::bigint as pick
          from range($first, $last) l(id) cross join range(8) s(place))
    join numbered using (pick) group by id"""
_PHOTOS = """
    with numbered as (select row_number() over (order by feed, source) - 1 as pick, caption from photos)
    select (id // 10)::text as listing_id, 'https://photos.invalid/' || id || '.jpg' as photo, caption
    from (select id, (hash(id) % (select count(*) from photos))::bigint as pick
          from range($first * 10, $last * 10) p(id))
    join numbered using (pick)"""


def write_feed(real: Snapshot, feed: Path, first: int, last: int) -> None:
    feed.mkdir(parents=True, exist_ok=True)
    for name, query in (("listings", _LISTINGS), ("photos", _PHOTOS)):
        real.rows(f"copy ({query}) to '{feed / name}.parquet'", first=first, last=last)


def as_if_read(job: Job, files: DataFrame, count: int) -> DataFrame:
    digest, text = F.sha2("uri", 256), F.lit(None).cast("string")
    sizes = {"width": F.lit(1024), "height": F.lit(768), "perceptual_hash": F.unhex(digest)}
    state = {"status": F.lit("ok"), "retry": F.lit(False), "error": text, "flaw": text}
    return files.repartition(task_count(job, count, 1_000)).withColumns(
        {"photo_id": F.substring(digest, 1, 32), **sizes, **state}
    )


def watch_memory(peaks: dict[str, float]) -> None:
    driver = psutil.Process()
    while True:
        with suppress(psutil.Error):
            own, *others = (one.memory_info().rss / 2**30 for one in (driver, *driver.children(recursive=True)))
            peaks |= {"driver": max(peaks["driver"], own), "in all": max(peaks["in all"], own + sum(others))}
        time.sleep(1)


def main(real_lake: str, folder: Path, photos: int) -> None:
    real, listings = open_snapshot(lake=real_lake), photos // 10
    shutil.rmtree(folder / "lake", ignore_errors=True)
    peaks = {"driver": 0.0, "in all": 0.0}
    Thread(target=watch_memory, args=[peaks], daemon=True).start()
    with patch("roomlens_jobs.stages.read_photos._read", as_if_read), without_photo_networks(real):
        for name, gone in (("first run", 0), ("daily run", listings // 100)):
            write_feed(real, folder / "generated", gone, listings + gone)
            began = time.perf_counter()
            roomlens.run(folder / "generated", daily=bool(gone), lake=str(folder / "lake"))
            stored = sum(file.stat().st_size for file in (folder / "lake").rglob("*") if file.is_file()) / 2**30
            memory = ", ".join(f"{peak:.1f} GB {part}" for part, peak in peaks.items())
            print(f"{name}: {time.perf_counter() - began:.0f} s; {stored:.1f} GB stored; memory {memory}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]).resolve(), int(sys.argv[3]))
