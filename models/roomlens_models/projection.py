"""Photos' vectors in two dimensions."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from roomlens_models.vectors import Vectors

Method = Literal["tsne", "vae"]
Layer = tuple[Vectors, Vectors]  # a kernel and a bias

_COMPONENTS = 50
_HIDDEN_UNITS = 128


@dataclass(frozen=True)
class Projection:
    points: Vectors  # x and y of each photo, from 0 to 1
    layers: list[Layer]  # from a vector to its point, with a ReLU after each but the last. t-SNE has none

    def place(self, photos: Vectors) -> Vectors:
        for kernel, bias in self.layers[:-1]:
            photos = np.maximum(photos @ kernel + bias, 0)
        return photos @ self.layers[-1][0] + self.layers[-1][1]


def project(photos: Vectors, method: Method) -> Projection:
    from sklearn.decomposition import PCA
    from sklearn.manifold import TSNE

    analysis = PCA(min(_COMPONENTS, len(photos) - 1), random_state=0).fit(photos)
    basis = analysis.components_.T / np.sqrt(analysis.explained_variance_.mean() + 1e-12)
    reduced = (photos - analysis.mean_) @ basis
    if method == "tsne":
        points = TSNE(perplexity=min(30, (len(photos) - 1) / 3), max_iter=500, random_state=0).fit_transform(reduced)
        return Projection((points - points.min(axis=0)) / (np.ptp(points, axis=0) + 1e-9), [])

    (first, first_bias), *middle, (last, last_bias) = _variational_encoder(reduced)
    layers = [(basis @ first, first_bias - analysis.mean_ @ basis @ first), *middle, (last, last_bias)]
    points = Projection(reduced, layers).place(photos)
    low, span = points.min(axis=0), np.ptp(points, axis=0) + 1e-9
    return Projection((points - low) / span, [*layers[:-1], (last / span, (last_bias - low) / span)])


def silhouette(points: Vectors, groups: Sequence[str]) -> float | None:
    """From -1 to 1: how far the map keeps the groups apart. None unless there are groups to keep apart."""
    from sklearn.metrics import silhouette_score

    # A stray photo that is a group of its own would count as the nearest rival of everything around it.
    _, numbers, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    counted = sizes[numbers] > max(len(groups) // 50, 1)
    return float(silhouette_score(points[counted], numbers[counted])) if len(set(numbers[counted])) > 1 else None


def _variational_encoder(inputs: Vectors) -> list[Layer]:
    """Train a variational autoencoder with two latent values, and return the layers that give their means."""
    import keras
    from keras import layers, ops

    keras.utils.set_random_seed(0)
    encoder = [layers.Dense(_HIDDEN_UNITS, "relu"), layers.Dense(_HIDDEN_UNITS, "relu"), layers.Dense(2)]
    given, noise = keras.Input(inputs.shape[1:]), keras.Input((2,))
    hidden = encoder[1](encoder[0](given))
    mean, log_variance = encoder[2](hidden), layers.Dense(2)(hidden)
    rebuilt = mean + ops.exp(log_variance / 2) * layers.GaussianNoise(1.0 - 1e-6)(noise)
    for units, activation in ((_HIDDEN_UNITS, "relu"), (_HIDDEN_UNITS, "relu"), (inputs.shape[1], None)):
        rebuilt = layers.Dense(units, activation)(rebuilt)
    divergence = ops.sum(ops.square(mean) + ops.exp(log_variance) - log_variance - 1, axis=1) / 2
    network = keras.Model([given, noise], ops.sum(ops.square(rebuilt - given), axis=1) + divergence)

    network.compile(keras.optimizers.Adam(3e-3), lambda _, loss: loss, steps_per_execution=100)
    rows = np.random.default_rng(0).integers(len(inputs), size=128 * 1500)
    zeros = np.zeros((len(rows), 2), np.float32)
    network.fit([inputs[rows], zeros], zeros[:, 0], batch_size=128, shuffle=False, verbose=0)
    return [tuple(layer.get_weights()) for layer in encoder]
