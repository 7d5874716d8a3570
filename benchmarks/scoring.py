"""Photos a second: Roomlens's first pass beside the usual Spark scoring job, turn about in one run.

python benchmarks/scoring.py FOLDER_OF_FULL_SIZE_JPEGS [--photos 4000] [--turns 2]
"""

import argparse
import io
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from random import Random

import numpy as np
from PIL import Image
from pyspark.ml.functions import predict_batch_udf
from pyspark.sql.types import ArrayType, FloatType

from roomlens.logs import quiet
from roomlens_jobs.lake import Lake
from roomlens_jobs.runner import Run, run_stage
from roomlens_jobs.settings import Settings
from roomlens_jobs.spark import start_spark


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


def keras_in_spark(feed: Path) -> float:
    """One Keras ResNet50 in `predict_batch_udf`, as Spark's guide has it. Its weights do not change its speed."""

    def load() -> Callable[[np.ndarray], np.ndarray]:
        from keras.applications import resnet50

        model = resnet50.ResNet50(weights=None, include_top=False, pooling="avg")

        def predict(files: np.ndarray) -> np.ndarray:
            pixels = np.stack([Image.open(io.BytesIO(file)).convert("RGB").resize((224, 224)) for file in files])
            return model.predict_on_batch(resnet50.preprocess_input(pixels.astype(np.float32)))

        return predict

    spark = start_spark(Settings())
    embed = predict_batch_udf(load, return_type=ArrayType(FloatType()), batch_size=32)

    def score(files: str) -> None:
        photos = spark.read.format("binaryFile").option("recursiveFileLookup", "true").load(files)
        photos = photos.coalesce(spark.sparkContext.defaultParallelism)
        with tempfile.TemporaryDirectory() as output:
            photos.select("path", embed("content")).write.mode("overwrite").parquet(output)

    score(f"{feed}/?")  # each worker keeps the model that this loads
    began = time.perf_counter()
    score(str(feed))
    return time.perf_counter() - began


def roomlens_first_pass(feed: Path) -> float:
    """From files to audited vectors: reading, hashing, decoding, thumbnails, the network, writing and checks."""
    with tempfile.TemporaryDirectory() as lake:
        run = Run(Settings(lake=lake), Lake.open(lake, create=True), (str(feed),))
        seconds = {
            name: run_stage(name, run).seconds for name in ("ingest", "read_photos", "group_duplicates", "embed")
        }
    print(seconds)
    return seconds["read_photos"] + seconds["embed"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("originals", type=Path)
    parser.add_argument("--photos", type=int, default=4000)
    parser.add_argument("--turns", type=int, default=2)
    arguments = parser.parse_args()
    originals = sorted(arguments.originals.glob("*.jpg"))
    rates: dict[str, list[float]] = {}
    with tempfile.TemporaryDirectory() as folder, quiet(Settings()) as console:
        feed = distinct_photos(originals, Path(folder) / "feed", arguments.photos)
        roomlens_first_pass(distinct_photos(originals, Path(folder) / "warm-up", 64))
        for _ in range(arguments.turns):
            for contender in (roomlens_first_pass, keras_in_spark):
                rates.setdefault(contender.__name__, []).append(arguments.photos / contender(feed))
                console.print(f"{contender.__name__:24}{rates[contender.__name__][-1]:7.1f} photos/s")
    medians = {name: statistics.median(turns) for name, turns in rates.items()}
    for name, rate in medians.items():
        print(f"{name:24}{rate:7.1f} photos/s  {rate / medians['keras_in_spark']:.2f}x")


if __name__ == "__main__":
    main()
