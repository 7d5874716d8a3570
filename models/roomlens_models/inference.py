"""Running a network: exported to OpenVINO for CPUs, or in Keras, which uses a GPU if its backend finds one."""

import os
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import openvino as ov
from numpy.typing import NDArray
from PIL import Image

from roomlens_models.decoding import decode
from roomlens_models.vectors import Vectors, unit

# Every batch has this size, so a photo's vector does not depend on its neighbours.
BATCH = 4


def photo_vectors(network: Path, thumbnails: Sequence[bytes], threads: int = 0) -> Vectors:
    """One unit vector for each thumbnail. With `threads` at 0, all cores are used."""
    if network.suffix == ".npz":
        model = _loaded(network)
        photos = np.array([pixels(thumbnail, *model.input_shape[1:3]) for thumbnail in thumbnails], np.float32)
        return unit(model.predict_on_batch(photos))
    height, width = (side.get_length() for side in list(_compiled(network, threads).input().partial_shape)[1:3])
    return run(network, np.stack([pixels(thumbnail, height, width) for thumbnail in thumbnails]), threads)


def pixels(thumbnail: bytes, height: int, width: int) -> NDArray[np.uint8]:
    """What a network sees, in training and in scoring: the whole picture, stretched and not cropped."""
    return np.asarray(decode(thumbnail).image.resize((width, height), Image.Resampling.BICUBIC))


def run(network: Path, inputs: NDArray[Any], threads: int = 0, batch: int = BATCH) -> Vectors:
    request = _compiled(network, threads).create_infer_request()
    parts = (inputs[start : start + batch] for start in range(0, len(inputs), batch))
    outputs = [request.infer(np.resize(part, (batch, *part.shape[1:])))[0] for part in parts]
    return unit(np.concatenate(outputs)[: len(inputs)])


def forget_networks() -> None:
    """Free the memory of the networks that have been run."""
    _compiled.cache_clear()


@lru_cache(maxsize=4)
def _compiled(network: Path, threads: int) -> ov.CompiledModel:
    # Left to itself, OpenVINO pins every process to the same core. The batch size stays open, because with a fixed one
    # it compiles SigLIP into a network that gives other vectors.
    return ov.compile_model(network, "CPU", {"INFERENCE_NUM_THREADS": threads, "ENABLE_CPU_PINNING": False})


@lru_cache(maxsize=4)
def _loaded(network: Path) -> Any:
    os.environ.setdefault("TF_FORCE_GPU_ALLOW_GROWTH", "true")  # several tasks may share a GPU
    from roomlens_models.networks.archive import from_bytes

    return from_bytes(network.read_bytes())
