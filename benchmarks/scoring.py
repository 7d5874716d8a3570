"""Photos a second: Roomlens's first pass beside the usual Spark scoring job and its peers, turn about in one run.

python benchmarks/scoring.py FOLDER_OF_FULL_SIZE_JPEGS [--photos 4000] [--turns 2] [--only PART_OF_A_NAME ...]
"""

import argparse
import statistics
import subprocess
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from os import cpu_count
from pathlib import Path
from random import Random

import numpy as np
from PIL import Image

from roomlens.logs import quiet
from roomlens_jobs.job import Job
from roomlens_jobs.lake import Lake
from roomlens_jobs.records import drafts
from roomlens_jobs.runner import Run, run_stage
from roomlens_jobs.settings import Settings
from roomlens_jobs.tables import read_table, write_table
from roomlens_jobs.vision.encoding import encode
from roomlens_models import inference
from roomlens_models.encoders import FIRST_PASS, SECOND_LOOK, NetworkCache

Rates = dict[str, float]  # photos a second, by name
BASELINE = "spark, one Keras ResNet50"
SIX_MODELS = "spark, six Keras ResNet50s"


def distinct_photos(originals: list[Path], feed: Path, count: int) -> Path:
    """A feed of different crops of the originals, each of 1,024 px or more."""
    random = Random(count)
    for index, original in enumerate(originals):
        image = Image.open(original).convert("RGB")
        if (scale := 1100 / max(image.size)) > 1:
            image = image.resize((round(image.width * scale), round(image.height * scale)))
        for number in range(index, count, len(originals)):
            left, top, right, bottom = (random.randrange(36) for _ in range(4))
            file = feed / str(number // 10) / f"{number}.jpg"
            file.parent.mkdir(parents=True, exist_ok=True)
            image.crop((left, top, image.width - right, image.height - bottom)).save(
                file, quality=85, comment=file.name
            )
    return feed


def roomlens(feed: Path) -> Rates:
    """From files to audited vectors: reading, hashing, decoding, thumbnails, the network, writing and checks."""
    with tempfile.TemporaryDirectory() as lake:
        run = Run(Settings(lake=lake), Lake.open(lake, create=True), (str(feed),))
        stages = {name: run_stage(name, run) for name in ("ingest", "read_photos", "group_duplicates", "embed")}
        began, count = time.perf_counter(), max(stages["embed"].rows_out // 100, 1)
        photos = read_table(run.spark, run.lake, "photos", drafts(run.lake).latest()[1].tables["photos"])
        job = Job(run.spark, run.settings, run.lake)
        write_table(encode(job, photos.select("photo_id").limit(count), count, SECOND_LOOK), run.lake, "second_looks")
        second_look = time.perf_counter() - began
    reading, embedding = stages["read_photos"].seconds, stages["embed"].seconds
    seconds = {
        "roomlens": reading + embedding,
        "roomlens, with a 1% second look": reading + embedding + second_look,
        "roomlens, read_photos alone": reading,
        "roomlens, embed alone": embedding,
    }
    return {name: stages["embed"].rows_out / taken for name, taken in seconds.items()}


def bare_network(network: Path, photos: int) -> Rates:
    """Our network on pixels that are already in memory, a process to a core."""
    cores = cpu_count() or 1
    with ProcessPoolExecutor(cores, get_context("spawn")) as pool:
        seconds = max(pool.map(partial(_forward_passes, network), [photos // cores] * cores))
    return {"the bare network": photos / seconds}


def _forward_passes(network: Path, photos: int) -> float:
    pixels = np.random.default_rng(0).integers(0, 256, (photos, FIRST_PASS.height, FIRST_PASS.width, 3), np.uint8)
    inference.run(network, pixels[:32], threads=1)
    began = time.perf_counter()
    inference.run(network, pixels, threads=1)
    return time.perf_counter() - began


def peer(name: str, network: str | Path, feed: Path, warm_up: Path) -> Rates:
    command = ["uv", "run", "--script", Path(__file__).with_name("peers.py"), name.split(",")[0], network]
    printed = subprocess.run([*command, feed, warm_up], stdout=subprocess.PIPE, check=True).stdout
    return {name: float(printed.split()[-1])}


def contenders(originals: list[Path], folder: Path, photos: int) -> dict[str, Callable[[], Rates]]:
    feed = distinct_photos(originals, folder / "feed", photos)
    roomlens(warm_up := distinct_photos(originals, folder / "warm-up", 64))
    ours = NetworkCache(Settings().cache.expanduser()).photo_network(FIRST_PASS)
    networks: dict[str, str | Path] = {BASELINE: "keras"}
    for engine in ("spark", "ray", "daft"):
        networks |= {f"{engine}, fp32 ONNX ResNet50": folder / "resnet50.onnx", f"{engine}, our int8": ours}
    return {
        "roomlens": partial(roomlens, feed),
        **{name: partial(peer, name, network, feed, warm_up) for name, network in networks.items()},
        SIX_MODELS: partial(peer, SIX_MODELS, "six-keras", distinct_photos(originals, folder / "few", 256), warm_up),
        "the bare network": partial(bare_network, ours, photos),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("originals", type=Path)
    parser.add_argument("--photos", type=int, default=4000)
    parser.add_argument("--turns", type=int, default=2)
    parser.add_argument("--only", nargs="+", default=[""])
    arguments = parser.parse_args()
    originals, rates = sorted(arguments.originals.glob("*.jpg")), defaultdict(list)
    with tempfile.TemporaryDirectory() as folder, quiet(Settings()) as console:
        everyone = contenders(originals, Path(folder), arguments.photos)
        chosen = [run for name, run in everyone.items() if any(part in name for part in arguments.only)]
        for contender in chosen * arguments.turns:
            for name, rate in contender().items():
                rates[name].append(rate)
                console.print(f"{name:36}{rate:7.1f} photos/s")
    medians = {name: statistics.median(turns) for name, turns in rates.items()}
    for name, rate in medians.items():
        print(f"{name:36}{rate:7.1f} photos/s  {rate / medians.get(BASELINE, np.nan):.2f}x")


if __name__ == "__main__":
    main()
