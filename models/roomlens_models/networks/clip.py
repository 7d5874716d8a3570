"""CLIP's ResNet50, which is the first pass, and the text encoder that shares its space."""

import keras
import numpy as np
from keras import ops

from roomlens_models.networks.attention import Transformer, attention_pool
from roomlens_models.networks.weights import (
    Array,
    Tensor,
    Weights,
    batch_norm,
    convolution,
    dense,
    embedding,
    layer_norm,
)

_MEAN = np.array([0.48145466, 0.4578275, 0.40821073])
_DEVIATION = np.array([0.26862954, 0.26130258, 0.27577711])
_BLOCKS = (3, 4, 6, 3)
_TEXT = Transformer(
    attention="attn",
    norms=("ln_1", "ln_2"),
    mlp=("c_fc", "c_proj"),
    activation=lambda x: x * ops.sigmoid(1.702 * x),
    epsilon=1e-5,
    fused=True,
    causal=True,
)


def photo_network(checkpoint: Weights, height: int, width: int) -> keras.Model:
    """From RGB pixels (0 to 255) to a vector."""
    weights = checkpoint / "visual"
    pixels = keras.Input((height, width, 3))
    x = keras.layers.Rescaling((1 / 255 / _DEVIATION).tolist(), (-_MEAN / _DEVIATION).tolist())(pixels)
    for index, stride in ((1, 2), (2, 1), (3, 1)):
        x = ops.relu(batch_norm(convolution(x, weights / f"conv{index}", stride), weights / f"bn{index}"))
    x = keras.layers.AveragePooling2D(2)(x)
    for group, blocks in enumerate(_BLOCKS, start=1):
        for block in range(blocks):
            x = _bottleneck(x, weights / f"layer{group}" / block, widens=block == 0, halves=block == 0 and group > 1)
    return keras.Model(pixels, _pool(x, weights / "attnpool"))


def text_network(checkpoint: Weights, tokens: int) -> keras.Model:
    """From token ids to a vector."""
    ids = keras.Input((tokens,), dtype="int32")
    x = embedding(ids, checkpoint["token_embedding.weight"]) + checkpoint["positional_embedding"][None, :tokens]
    x = layer_norm(_TEXT(x, checkpoint / "transformer.resblocks"), checkpoint / "ln_final", _TEXT.epsilon)
    # The end-of-text token has the highest id, and is the one that has seen the whole text.
    end = ops.sum(x * ops.expand_dims(ops.one_hot(ops.argmax(ids, axis=1), tokens), -1), axis=1)
    return keras.Model(ids, ops.matmul(end, checkpoint["text_projection"]))


def _bottleneck(x: Tensor, weights: Weights, *, widens: bool, halves: bool) -> Tensor:
    shortcut = x
    for index in (1, 2):
        x = ops.relu(batch_norm(convolution(x, weights / f"conv{index}"), weights / f"bn{index}"))
    if halves:
        x, shortcut = keras.layers.AveragePooling2D(2)(x), keras.layers.AveragePooling2D(2)(shortcut)
    if widens:
        shortcut = batch_norm(convolution(shortcut, weights / "downsample.0"), weights / "downsample.1")
    return ops.relu(batch_norm(convolution(x, weights / "conv3"), weights / "bn3") + shortcut)


def _pool(x: Tensor, weights: Weights) -> Tensor:
    _, rows, columns, channels = x.shape
    cells = ops.reshape(x, (-1, rows * columns, channels))
    tokens = ops.concatenate([ops.mean(cells, axis=1, keepdims=True), cells], axis=1)
    tokens = tokens + _positions(weights["positional_embedding"], rows, columns)[None]
    pooled = attention_pool(tokens[:, 0], tokens, *weights.query_key_value(fused=False))
    return dense(pooled, (weights / "c_proj").linear())


def _positions(trained: Array, rows: int, columns: int) -> Array:
    """The position embeddings, stretched from the 7 by 7 grid that they were trained on."""
    grid = ops.convert_to_numpy(ops.image.resize(trained[1:].reshape(7, 7, -1), (rows, columns)))
    return np.concatenate([trained[:1], grid.reshape(rows * columns, -1)])
