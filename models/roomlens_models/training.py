"""Training the room heads."""

import math
from collections.abc import Sequence

import keras
import numpy as np
from keras import layers, ops

from roomlens_models.heads import RoomHeads, untrained_odds
from roomlens_models.networks.weights import Tensor
from roomlens_models.vectors import Vectors

_BATCH = 256
_EPOCHS = 25
# Photos of homes fill a small cap of the sphere, so the vectors are centred and stretched for training.
_STRETCH = 40.0


def train_heads(photos: Vectors, targets: Vectors, rooms: Sequence[str], prompts: Vectors) -> RoomHeads:
    """`targets` holds the chance of each room, or NaN where it is unknown."""
    keras.utils.set_random_seed(0)
    vector, prior = keras.Input(prompts.shape[1:]), keras.Input((len(rooms),))
    hidden, output = layers.Dense(256, "relu"), layers.Dense(len(rooms), kernel_initializer="zeros")
    model = keras.Model([vector, prior], prior + output(layers.Dropout(0.2)(hidden(layers.Dropout(0.2)(vector)))))

    centre = photos.sum(axis=0) / max(len(photos), 1)
    if len(photos):
        rate = keras.optimizers.schedules.CosineDecay(2e-3, _EPOCHS * math.ceil(len(photos) / _BATCH))
        model.compile(keras.optimizers.AdamW(rate, weight_decay=0.1), masked_cross_entropy)
        inputs = [(photos - centre) * _STRETCH, untrained_odds(photos, prompts)]
        model.fit(inputs, targets, _BATCH, _EPOCHS, verbose=0)
    kernel, bias = hidden.get_weights()
    folded = np.float32(_STRETCH) * kernel
    return RoomHeads(tuple(rooms), prompts, folded, bias - centre @ folded, *output.get_weights())


def masked_cross_entropy(targets: Tensor, log_odds: Tensor) -> Tensor:
    known = ops.cast(ops.logical_not(ops.isnan(targets)), log_odds.dtype)
    return ops.mean(known * ops.binary_crossentropy(ops.nan_to_num(targets), log_odds, from_logits=True), axis=-1)
