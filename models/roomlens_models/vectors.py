"""Vectors, and the bytes in which tables keep them."""

from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Vectors: TypeAlias = NDArray[np.float32]  # one row for each photo or text
_STORED = np.dtype("<f2")


def unit(vectors: NDArray[Any]) -> Vectors:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-12), np.float32)


def pack(vectors: Vectors) -> list[bytes]:
    return [vector.tobytes() for vector in vectors.astype(_STORED)]


def unpack(packed: Iterable[bytes], dimensions: int) -> Vectors:
    return np.frombuffer(b"".join(packed), _STORED).reshape(-1, dimensions).astype(np.float32)
