"""The attention blocks that CLIP and SigLIP share."""

from collections.abc import Callable
from dataclasses import dataclass

import keras
from keras import ops

from roomlens_models.networks.weights import Linear, Tensor, Weights, dense, filled, layer_norm

HEAD_WIDTH = 64


@dataclass(frozen=True)
class Transformer:
    """A pre-norm transformer, and what its checkpoint calls each part."""

    attention: str
    norms: tuple[str, str]
    mlp: tuple[str, str]
    activation: Callable[[Tensor], Tensor]
    epsilon: float
    fused: bool = False
    causal: bool = False
    depth: int = 12

    def __call__(self, x: Tensor, layers: Weights) -> Tensor:
        for layer in (layers / index for index in range(self.depth)):
            x = x + self._attend(layer_norm(x, layer / self.norms[0], self.epsilon), layer / self.attention)
            x = x + self.feed_forward(layer_norm(x, layer / self.norms[1], self.epsilon), layer / "mlp")
        return x

    def feed_forward(self, x: Tensor, weights: Weights) -> Tensor:
        widen, narrow = ((weights / name).linear() for name in self.mlp)
        return dense(self.activation(dense(x, widen)), narrow)

    def _attend(self, x: Tensor, weights: Weights) -> Tensor:
        _, tokens, width = x.shape
        query, key, value = (
            ops.transpose(ops.reshape(dense(x, linear), (-1, tokens, width // HEAD_WIDTH, HEAD_WIDTH)), (0, 2, 1, 3))
            for linear in weights.query_key_value(fused=self.fused)
        )
        scores = ops.matmul(query, ops.transpose(key, (0, 1, 3, 2))) * HEAD_WIDTH**-0.5
        if self.causal:
            scores = scores - 1e4 * (1 - ops.tri(tokens))
        heads = ops.transpose(ops.matmul(ops.softmax(scores), value), (0, 2, 1, 3))
        return dense(ops.reshape(heads, (-1, tokens, width)), (weights / "out_proj").linear())


def attention_pool(seed: Tensor, tokens: Tensor, query: Linear, key: Linear, value: Linear) -> Tensor:
    """What the one query made from `seed` gathers from `tokens`.

    With one query, projecting it into the tokens' space and projecting only the pooled token gives the same result as
    projecting every token, for far less work. The key's bias moves all scores alike, so it drops out.
    """
    width = tokens.shape[-1]
    heads = width // HEAD_WIDTH
    queries = ops.reshape(dense(seed, query), (-1, heads, HEAD_WIDTH)) * HEAD_WIDTH**-0.5
    into_tokens = keras.layers.EinsumDense("bhd,hdw->bhw", (heads, width), kernel_initializer="zeros")
    probes = filled(into_tokens, queries, key[0].T.reshape(heads, HEAD_WIDTH, width))
    pooled = ops.matmul(ops.softmax(ops.matmul(probes, ops.transpose(tokens, (0, 2, 1)))), tokens)
    into_values = keras.layers.EinsumDense(
        "bhw,hdw->bhd", (heads, HEAD_WIDTH), bias_axes="hd", kernel_initializer="zeros"
    )
    values = filled(into_values, pooled, value[0].T.reshape(heads, HEAD_WIDTH, width), value[1].reshape(heads, -1))
    return ops.reshape(values, (-1, width))
