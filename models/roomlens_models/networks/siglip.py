"""SigLIP 2, which is the second look, and its text encoder."""

import keras
from keras import ops

from roomlens_models.networks.attention import Transformer, attention_pool
from roomlens_models.networks.weights import Weights, dense, embedding, filled, layer_norm

_ENCODER = Transformer(
    attention="self_attn",
    norms=("layer_norm1", "layer_norm2"),
    mlp=("fc1", "fc2"),
    activation=lambda x: ops.gelu(x, approximate=True),
    epsilon=1e-6,
)


def photo_network(checkpoint: Weights, height: int, width: int) -> keras.Model:
    """From RGB pixels (0 to 255) to a vector."""
    weights = checkpoint / "vision_model"
    kernel = weights["embeddings.patch_embedding.weight"].transpose(2, 3, 1, 0)
    patch, channels = kernel.shape[0], kernel.shape[-1]
    positions = weights["embeddings.position_embedding.weight"]

    pixels = keras.Input((height, width, 3))
    to_patches = keras.layers.Conv2D(channels, patch, patch)
    patches = filled(to_patches, pixels / 127.5 - 1, kernel, weights["embeddings.patch_embedding.bias"])
    x = ops.reshape(patches, (-1, *positions.shape)) + positions[None]
    x = layer_norm(_ENCODER(x, weights / "encoder.layers"), weights / "post_layernorm", _ENCODER.epsilon)

    head = weights / "head"
    probe = ops.zeros_like(x[:, 0]) + head["probe"][0]
    pooled = attention_pool(probe, x, *(head / "attention").query_key_value(fused=True))
    pooled = dense(pooled, (head / "attention.out_proj").linear())
    refined = _ENCODER.feed_forward(layer_norm(pooled, head / "layernorm", _ENCODER.epsilon), head / "mlp")
    return keras.Model(pixels, pooled + refined)


def text_network(checkpoint: Weights, tokens: int) -> keras.Model:
    """From token ids to a vector."""
    weights = checkpoint / "text_model"
    ids = keras.Input((tokens,), dtype="int32")
    x = embedding(ids, weights["embeddings.token_embedding.weight"])
    x = _ENCODER(x + weights["embeddings.position_embedding.weight"][None], weights / "encoder.layers")
    last = layer_norm(x[:, -1], weights / "final_layer_norm", _ENCODER.epsilon)
    return keras.Model(ids, dense(last, (weights / "head").linear()))
