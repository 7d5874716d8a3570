"""How long people wait: commands from a cold start, a DAG's task, and warm calls from Python and to the web app.

    python benchmarks/interfaces.py LAKE PHOTO_FILE [commands] [task] [pages] [python]

The live release is not changed.
"""

import os
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple
from urllib.parse import quote, urlencode
from urllib.request import urlopen

import numpy as np

import roomlens
from roomlens_jobs.settings import load_settings
from roomlens_jobs.spark import spark_properties

ROOMS = [f"{look} {room}" for look in ("a bright", "a rustic", "a small", "a blue") for room in ("kitchen", "porch")]
TEXTS = [f"{room} with {thing}" for room in ROOMS for thing in ("plants", "stools", "a window", "tiles", "a rug")]
COMMAND = [sys.executable, "-m", "roomlens"]


class Questions(NamedTuple):
    file: str
    phrases: list[str]
    photos: list[str]
    listings: list[dict[str, str]]


def report(name: str, ask: Callable[..., object], questions: Sequence[object], clients: int = 1) -> None:
    """The first answer, which may open files and load networks, is told apart."""

    def milliseconds(question: object) -> float:
        began = time.perf_counter()
        ask(question)
        return 1000 * (time.perf_counter() - began)

    first = milliseconds(questions[0])
    with ThreadPoolExecutor(clients) as pool:
        median, p95 = np.percentile(list(pool.map(milliseconds, questions[1:])), (50, 95))
    print(f"{name:36} first {first:6.0f} ms, then median {median:6.0f}, p95 {p95:6.0f}", flush=True)


def commands(asked: Questions) -> None:
    run, listing = partial(subprocess.run, capture_output=True, check=True), asked.listings[0]
    with TemporaryDirectory() as folder:
        for arguments in (
            ["--help"],
            ["status"],
            ["sql", f"from collections where phrase = '{asked.phrases[0]}' order by rank limit 60"],
            ["phrases"],
            ["releases"],
            ["explain", asked.photos[0]],
            ["tour", listing["id"], "--feed", listing["feed"]],
            ["audit", listing["id"], "--feed", listing["feed"]],
            ["export", f"{folder}/out.parquet", "--collection", asked.phrases[0]],
            ["gc", "--dry-run"],
            ["similar", asked.photos[0]],
            ["search", TEXTS[0]],
            ["suggest", TEXTS[0]],
            ["predict", asked.file],
            ["map"],
        ):
            report(f"roomlens {arguments[0]}", run, [[*COMMAND, *arguments]] * 3)


def task(asked: Questions) -> None:
    """As Airflow submits it. The first run may have work to do, and the others have none."""
    properties = spark_properties(load_settings(), on_this_machine=True)
    script = Path(__file__).parents[1] / "dags" / "submitted" / "run_stage.py"
    submit = [
        "spark-submit",
        *(part for pair in properties.items() for part in ("--conf", "{}={}".format(*pair))),
        script,
        "re_embed",
    ]
    report("a DAG's task", partial(subprocess.run, capture_output=True, check=True), [submit] * 3)


def pages(asked: Questions) -> None:
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]

    def get(path: str) -> bytes:
        with urlopen(f"http://127.0.0.1:{port}{path}") as response:
            return bytes(response.read())

    server = subprocess.Popen([*COMMAND, "serve", "--port", str(port)], stderr=subprocess.DEVNULL)
    try:
        for _ in range(60):
            time.sleep(1)
            with suppress(OSError):
                get("/")
                break
        report("search page", get, [f"/search?q={quote(text)}" for text in TEXTS[:20]])
        report("collection page, 16 clients", get, [f"/collections/{quote(name)}" for name in asked.phrases] * 8, 16)
        report("photo page", get, [f"/photos/{photo}" for photo in asked.photos[:10]])
        report("listing page", get, [f"/listing?{urlencode(listing)}" for listing in asked.listings])
        report("suggest page", get, [f"/suggest?q={quote(text)}" for text in ROOMS])
        report("review page", get, [f"/review?phrase={quote(name)}" for name in asked.phrases[:10]])
        for path in ("/", "/audit", "/health", "/map"):
            report(f"page {path}", get, [path] * 6)
    finally:
        server.terminate()


def python(asked: Questions) -> None:
    report("roomlens.search, each text new", roomlens.search, TEXTS)
    report("roomlens.search, a text again", roomlens.search, TEXTS)
    report("roomlens.search, for a collection", roomlens.search, asked.phrases)
    report("roomlens.search, with filters", partial(roomlens.search, room="kitchen", min_bedrooms=2), TEXTS)
    report("roomlens.similar", roomlens.similar, asked.photos)
    report("roomlens.suggest", roomlens.suggest, ROOMS)
    report("roomlens.predict", roomlens.predict, [asked.file] * 6)
    report("roomlens.explain", roomlens.explain, asked.photos[:10])
    report("roomlens.tour", lambda one: roomlens.tour(one["id"], feed=one["feed"]), asked.listings)


def main(lake: str, file: str, *only: str) -> None:
    os.environ["ROOMLENS_LAKE"] = lake
    asked = Questions(
        file,
        roomlens.sql("select phrase from collections group by 1 order by count(*) desc, 1 limit 50")[0].to_pylist(),
        roomlens.sql("select photo_id from photo_rooms group by 1 order by 1 limit 50")[0].to_pylist(),
        roomlens.sql(
            "select feed, listing_id as id from tours where position = 1 order by photo_id limit 10"
        ).to_pylist(),
    )
    for interface in (commands, task, pages, python):
        if not only or interface.__name__ in only:
            interface(asked)


if __name__ == "__main__":
    main(*sys.argv[1:])
