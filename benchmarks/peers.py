# /// script
# requires-python = ">=3.11,<3.13"
# dependencies = [
#     "daft", "keras", "onnxruntime", "openvino", "pandas<3", "pillow", "pyarrow", "pyspark>=4.0.1,<4.1", "ray[data]",
#     "tensorflow-cpu==2.21.0", "tf2onnx",
# ]
# ///
"""What a team would use instead of Roomlens's first pass. scoring.py runs this in an environment of its own.

    uv run --script benchmarks/peers.py ENGINE NETWORK FEED WARM_UP_FEED

ENGINE is spark, ray or daft. NETWORK is keras, six-keras, an .onnx file (made if it is missing) or an OpenVINO .xml.
Prints the photos a second on FEED. A network's weights do not change its speed.
"""

import io
import os
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

Predict = Callable[[np.ndarray], np.ndarray]  # from a batch of RGB pixels to a row for each photo
Job = Callable[[list[str], str], None]  # scores the files, and writes Parquet to the folder

BATCH = 32
CORES = os.cpu_count() or 1
os.environ |= {"DO_NOT_TRACK": "1", "RAY_USAGE_STATS_ENABLED": "0", "PYSPARK_PYTHON": sys.executable}


def resnet() -> Any:
    from keras.applications import ResNet50

    return ResNet50(weights=None, include_top=False, pooling="avg", input_shape=(224, 224, 3))


def load(network: str) -> Predict:
    """Each engine runs a copy on each core."""
    if network.endswith("keras"):
        models = [resnet() for _ in range(6 if network == "six-keras" else 1)]
        return lambda pixels: np.hstack([model.predict_on_batch(pixels.astype(np.float32)) for model in models])
    if network.endswith(".onnx"):
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        session = onnxruntime.InferenceSession(network, options)
        return lambda pixels: session.run(None, {session.get_inputs()[0].name: pixels.astype(np.float32)})[0]
    import openvino

    compiled = openvino.compile_model(network, "CPU", {"INFERENCE_NUM_THREADS": 1, "ENABLE_CPU_PINNING": False})
    return lambda pixels: compiled(pixels)[0]


def size_for(network: str) -> tuple[int, int]:
    return (192, 128) if network.endswith(".xml") else (224, 224)


def spark(network: str) -> Job:
    from pyspark.ml.functions import predict_batch_udf
    from pyspark.sql import SparkSession
    from pyspark.sql.types import ArrayType, FloatType

    def make_predict() -> Predict:
        predict, size = load(network), size_for(network)
        return lambda files: predict(np.stack([Image.open(io.BytesIO(f)).convert("RGB").resize(size) for f in files]))

    on_loopback = {"spark.driver.host": "127.0.0.1", "spark.ui.enabled": "false", "spark.driver.memory": "4g"}
    session = SparkSession.builder.config(map=on_loopback).getOrCreate()
    embed = predict_batch_udf(make_predict, return_type=ArrayType(FloatType()), batch_size=BATCH)

    def score(files: list[str], output: str) -> None:
        photos = session.read.format("binaryFile").load(os.path.commonpath(files), recursiveFileLookup=True)
        photos.coalesce(CORES).select("path", embed("content")).write.mode("overwrite").parquet(output)

    return score


def ray(network: str) -> Job:
    # Without a cluster file in its home, Ray asks the clouds' metadata servers where it is, even with statistics off.
    # Without clusters, it stays on loopback.
    os.environ |= {"HOME": tempfile.mkdtemp(), "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
    os.environ["RAY_ENABLE_UV_RUN_RUNTIME_ENV"] = "0"  # or its workers look for a project, and never start
    (Path.home() / "ray_bootstrap_config.yaml").write_text("provider: {type: local}")
    import ray

    class Embed:
        def __init__(self) -> None:
            self.predict = load(network)

        def __call__(self, batch: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
            return {"path": batch["path"], "vector": self.predict(batch["image"])}

    # A spare slot for reading, or it would wait for ever behind the actors.
    ray.init(address="local", num_cpus=CORES + 1, object_store_memory=2 << 30, include_dashboard=False)

    def score(files: list[str], output: str) -> None:
        photos = ray.data.read_images(files, size=size_for(network)[::-1], mode="RGB", include_paths=True)
        actors = ray.data.ActorPoolStrategy(size=CORES)
        photos.map_batches(Embed, batch_size=BATCH, compute=actors, num_cpus=1).write_parquet(output)

    return score


def daft(network: str) -> Job:
    import daft
    from daft.functions import decode_image, download, resize

    @daft.cls(max_concurrency=CORES)
    class Embed:
        def __init__(self) -> None:
            self.predict = load(network)

        @daft.method.batch(return_dtype=daft.DataType.list(daft.DataType.float32()), batch_size=BATCH)
        def vectors(self, images: daft.Series) -> list[np.ndarray]:
            return list(self.predict(np.stack(images.to_pylist())))

    def score(files: list[str], output: str) -> None:
        images = resize(decode_image(download(daft.col("path")), mode="RGB"), *size_for(network))
        photos = daft.from_pydict({"path": files}).into_batches(BATCH)
        photos.select("path", Embed().vectors(images).alias("vector")).write_parquet(output)

    return score


def photos_a_second(job: Job, folder: Path) -> float:
    import pyarrow.parquet

    files = sorted(map(str, folder.rglob("*.jpg")))
    with tempfile.TemporaryDirectory() as output:
        began = time.perf_counter()
        job(files, output)
        taken = time.perf_counter() - began
        assert pyarrow.parquet.read_table(output, columns=["path"]).num_rows == len(files)
    return len(files) / taken


def main(engine: str, network: str, feed: str, warm_up: str) -> None:
    if network.endswith(".onnx") and not Path(network).exists():
        (model := resnet())(np.zeros((1, 224, 224, 3)))
        model.export(network, format="onnx")
    job = {"spark": spark, "ray": ray, "daft": daft}[engine](network)
    photos_a_second(job, Path(warm_up))
    print(f"\n{photos_a_second(job, Path(feed))}")


if __name__ == "__main__":
    main(*sys.argv[1:])
