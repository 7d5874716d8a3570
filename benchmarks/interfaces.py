"""How long people wait: commands from a cold start, and warm calls from Python and to the web app.

python benchmarks/interfaces.py LAKE
"""

import socket
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from urllib.parse import quote
from urllib.request import urlopen

import numpy as np

import roomlens

TEXTS = [f"{look} {thing}" for look in ("a bright", "a rustic", "a small", "a blue") for thing in ("kitchen", "porch")]
COMMAND = [sys.executable, "-m", "roomlens"]


def report(name: str, ask: Callable[[str], object], questions: Sequence[str], clients: int = 1) -> None:
    """The first answer, which may open files and load networks, is told apart."""

    def milliseconds(question: str) -> float:
        began = time.perf_counter()
        ask(question)
        return 1000 * (time.perf_counter() - began)

    first = milliseconds(questions[0])
    with ThreadPoolExecutor(clients) as pool:
        median, p95 = np.percentile(list(pool.map(milliseconds, questions[1:])), (50, 95))
    print(f"{name:36} first {first:6.0f} ms, then median {median:6.0f}, p95 {p95:6.0f}", flush=True)


def commands(lake: str, phrase: str, photo: str) -> None:
    for arguments in (
        ["--help"],
        ["status", "--lake", lake],
        ["sql", f"from collections where phrase = '{phrase}' order by rank limit 60", "--lake", lake],
        ["search", TEXTS[0], "--lake", lake],
        ["similar", photo, "--lake", lake],
    ):
        command = [*COMMAND, *arguments]
        report(
            f"roomlens {arguments[0]}", lambda _, c=command: subprocess.run(c, capture_output=True, check=True), "123"
        )


def pages(lake: str, phrases: list[str], photos: list[str]) -> None:
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]

    def get(path: str) -> bytes:
        with urlopen(f"http://127.0.0.1:{port}{path}") as response:
            return bytes(response.read())

    server = subprocess.Popen([*COMMAND, "serve", "--port", str(port), "--lake", lake], stderr=subprocess.DEVNULL)
    try:
        for _ in range(60):
            time.sleep(1)
            with suppress(OSError):
                get("/")
                break
        report("search page", get, [f"/search?q={quote(text)}" for text in TEXTS])
        report("collection page, 16 clients", get, [f"/collections/{quote(phrase)}" for phrase in phrases] * 8, 16)
        report("photo page", get, [f"/photos/{photo}" for photo in photos[:10]])
    finally:
        server.terminate()


def main(lake: str) -> None:
    phrases = roomlens.sql("select distinct phrase from collections order by 1 limit 50", lake=lake)[0].to_pylist()
    photos = roomlens.sql("select photo_id from photo_rooms group by 1 order by 1 limit 50", lake=lake)[0].to_pylist()
    commands(lake, phrases[0], photos[0])
    pages(lake, phrases, photos)
    texts = [f"{text} with {thing}" for text in TEXTS for thing in ("plants", "stools", "a window", "tiles", "a rug")]
    report("roomlens.search, each text new", lambda text: roomlens.search(text, lake=lake), texts)
    report("roomlens.similar", lambda photo: roomlens.similar(photo, lake=lake), photos)
    report("roomlens.suggest", lambda text: roomlens.suggest(text, lake=lake), TEXTS)


if __name__ == "__main__":
    main(sys.argv[1])
