"""Running a network: exported to OpenVINO for CPUs, or in Keras, which uses a GPU if its backend finds one."""

import os
from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from roomlens_models.decoding import decode
from roomlens_models.vectors import Vectors, unit

# A short batch is padded, so a photo's vector does not depend on its neighbours, and a GPU compiles one program.
BATCH = 4
KERAS_BATCH = 32


def photo_vectors(network: Path, thumbnails: Sequence[bytes], threads: int = 0, batch: int = BATCH) -> Vectors:
    """One unit vector for each thumbnail. With `threads` at 0, all cores are used."""
    if network.suffix == ".npz":
        model = _loaded(network)
        photos = np.array([pixels(thumbnail, *model.input_shape[1:3]) for thumbnail in thumbnails], np.float32)
        return _in_batches(model.predict_on_batch, photos, KERAS_BATCH)
    height, width = (side.get_length() for side in list(_compiled(network, threads).input().partial_shape)[1:3])
    return run(network, np.stack([pixels(thumbnail, height, width) for thumbnail in thumbnails]), threads, batch)


def pixels(thumbnail: bytes, height: int, width: int) -> NDArray[np.uint8]:
    """What a network sees, in training and in scoring: the whole picture, stretched and not cropped."""
    return np.asarray(decode(thumbnail).image.resize((width, height), Image.Resampling.BICUBIC))


def run(network: Path, inputs: NDArray[Any], threads: int = 0, batch: int = BATCH) -> Vectors:
    request = _compiled(network, threads).create_infer_request()
    return _in_batches(lambda part: request.infer(part)[0], inputs, batch)


def forget_networks() -> None:
    """Free the memory of the networks that have been run."""
    _compiled.cache_clear()


def _in_batches(forward: Callable[[NDArray[Any]], Vectors], inputs: NDArray[Any], batch: int) -> Vectors:
    parts = (inputs[start : start + batch] for start in range(0, len(inputs), batch))
    outputs = [forward(np.resize(part, (batch, *part.shape[1:]))) for part in parts]
    return unit(np.concatenate(outputs)[: len(inputs)])


@lru_cache(maxsize=4)
def _compiled(network: Path, threads: int) -> Any:
    import openvino as ov  # a GPU machine needs none of it

    # Left to itself, OpenVINO pins every process to the same core. The batch size stays open, because with a fixed one
    # it compiles SigLIP into a network that gives other vectors.
    return ov.compile_model(network, "CPU", {"INFERENCE_NUM_THREADS": threads, "ENABLE_CPU_PINNING": False})


@lru_cache(maxsize=4)
def _loaded(network: Path) -> Any:
    # Several tasks may share a GPU. Left to themselves, TensorFlow and JAX each take most of its memory.
    os.environ.setdefault("TF_FORCE_GPU_ALLOW_GROWTH", "true")
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    from roomlens_models.networks.archive import from_bytes

    return from_bytes(network.read_bytes())
