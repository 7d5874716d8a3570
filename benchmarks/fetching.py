"""How much speed photos by URL cost: reading and embedding from a slow loopback server, against local files.

uv run python benchmarks/fetching.py FOLDER_OF_JPEGS
"""

import argparse
import asyncio
import socket
import time
from importlib import import_module
from multiprocessing import Process
from pathlib import Path
from tempfile import TemporaryDirectory

from aiohttp import web
from pyspark.sql import SparkSession

from roomlens_jobs.job import Job
from roomlens_jobs.lake import Lake
from roomlens_jobs.plan import STAGES, TABLES
from roomlens_jobs.records import TableFiles
from roomlens_jobs.settings import Settings
from roomlens_jobs.settings.catalogue import PhotoSettings
from roomlens_jobs.spark import start_spark
from roomlens_jobs.tables import read_table, write_table

SETTINGS = Settings(photos=PhotoSettings(allowed_hosts=("127.0.0.1",)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--photos", type=int, default=2000)
    parser.add_argument("--latency", type=float, default=0.1, help="seconds")
    parser.add_argument("--rounds", type=int, default=2, help="each stage's best time counts")
    options = parser.parse_args()
    originals = [file.read_bytes() for file in sorted(options.folder.glob("*.jpg"))]

    with TemporaryDirectory() as scratch, socket.create_server(("127.0.0.1", 0)) as listener:
        feed = Path(scratch)
        names = [f"{number}.jpg" for number in range(options.photos)]
        for number, name in enumerate(names):
            # Bytes after the picture make each file distinct, so that none is reused.
            (feed / name).write_bytes(originals[number % len(originals)] + name.encode())
        Process(target=serve, args=(listener, feed, options.latency), daemon=True).start()
        urls = [f"http://127.0.0.1:{listener.getsockname()[1]}/{name}" for name in names]

        spark = start_spark(SETTINGS)
        seconds_by_stage(spark, feed, names[:50] + urls[50:100])  # warm-up
        ways = {"files": names, "URLs": urls}
        rounds = [{way: seconds_by_stage(spark, feed, ways[way]) for way in ways} for _ in range(options.rounds)]
        speeds = {}
        for way in ways:
            reading, embedding = (min(taken[way][stage] for taken in rounds) for stage in ("read_photos", "embed"))
            speeds[way] = options.photos / (reading + embedding)
            print(f"{way}: read {reading:.1f} s, embed {embedding:.1f} s, {speeds[way]:.0f} photos/s")
        print(f"URLs keep {speeds['URLs'] / speeds['files']:.0%} of the speed")


def serve(listener: socket.socket, folder: Path, latency: float) -> None:
    async def photo(request: web.BaseRequest) -> web.Response:
        await asyncio.sleep(latency)
        return web.Response(body=(folder / request.path[1:]).read_bytes(), content_type="image/jpeg")

    application = web.Application()
    application.router.add_get("/{name}", photo)
    web.run_app(application, sock=listener, print=None, access_log=None)


def seconds_by_stage(spark: SparkSession, feed: Path, sources: list[str]) -> dict[str, float]:
    """On an empty lake. Audits are left out, since their fixed cost would flatter the ratio."""
    (feed / "photos.csv").write_text("\n".join(["photo", *sources]))
    written: dict[str, TableFiles] = {}
    seconds = {}
    with TemporaryDirectory() as folder:
        job = Job(spark, SETTINGS, Lake.open(folder, create=True), (str(feed),))
        for stage in (STAGES[name] for name in ("ingest", "read_photos", "group_duplicates", "embed")):
            began = time.monotonic()
            inputs = {table: read_table(spark, job.lake, table, written.get(table)) for table in stage.reads}
            for table, rows in import_module(stage.module).run(job, **inputs).tables.items():
                written[table] = write_table(rows.select(*(c.name for c in TABLES[table].columns)), job.lake, table)
            seconds[stage.name] = time.monotonic() - began
    if written["vectors"].rows != len(sources):
        raise SystemExit(f"Only {written['vectors'].rows} of {len(sources)} photos were embedded.")
    return seconds


if __name__ == "__main__":
    main()
