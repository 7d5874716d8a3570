"""Keras layers filled from a checkpoint in PyTorch's layout."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import keras
import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

Tensor: TypeAlias = Any  # symbolic while a model is built, and the backend's own when it runs
Array: TypeAlias = NDArray[np.float32]
Linear: TypeAlias = tuple[Array, Array]  # a kernel (inputs by outputs) and its bias


@dataclass(frozen=True)
class Weights:
    """One branch of a checkpoint: `weights / "layer1" / 0` goes further down."""

    file: Path
    prefix: str = ""

    def __truediv__(self, name: str | int) -> "Weights":
        return Weights(self.file, f"{self.prefix}{name}.")

    def __getitem__(self, name: str) -> Array:
        with safe_open(self.file, "numpy") as tensors:
            return np.asarray(tensors.get_tensor(self.prefix + name), np.float32)

    def linear(self) -> Linear:
        return self["weight"].T, self["bias"]

    def query_key_value(self, *, fused: bool) -> list[Linear]:
        if fused:
            kernels, biases = np.split(self["in_proj_weight"], 3), np.split(self["in_proj_bias"], 3)
            return [(kernel.T, bias) for kernel, bias in zip(kernels, biases, strict=True)]
        return [(self / f"{part}_proj").linear() for part in "qkv"]


def filled(layer: keras.Layer, inputs: Tensor, *values: Array) -> Tensor:
    outputs = layer(inputs)
    layer.set_weights(values)
    return outputs


def dense(x: Tensor, linear: Linear) -> Tensor:
    return filled(keras.layers.Dense(len(linear[1]), kernel_initializer="zeros"), x, *linear)


def layer_norm(x: Tensor, weights: Weights, epsilon: float) -> Tensor:
    return filled(keras.layers.LayerNormalization(epsilon=epsilon), x, weights["weight"], weights["bias"])


def embedding(ids: Tensor, table: Array) -> Tensor:
    return filled(keras.layers.Embedding(*table.shape, embeddings_initializer="zeros"), ids, table)


def convolution(x: Tensor, weights: Weights, stride: int = 1) -> Tensor:
    kernel = weights["weight"].transpose(2, 3, 1, 0)
    size, filters = kernel.shape[0], kernel.shape[-1]
    if size > 1:
        # With a stride, Keras's "same" pads only the far sides. The checkpoints pad all four.
        x = keras.layers.ZeroPadding2D(size // 2)(x)
    return filled(keras.layers.Conv2D(filters, size, stride, use_bias=False, kernel_initializer="zeros"), x, kernel)


def batch_norm(x: Tensor, weights: Weights) -> Tensor:
    values = (weights[name] for name in ("weight", "bias", "running_mean", "running_var"))
    return filled(keras.layers.BatchNormalization(momentum=0.9, epsilon=1e-5), x, *values)
