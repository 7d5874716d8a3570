"""The network in training: a backbone, if there is one, and two dense layers with a sigmoid for each room."""

from collections.abc import Sequence
from dataclasses import replace
from random import Random
from typing import NamedTuple

import keras
import numpy as np
from keras import layers, ops

from roomlens_models.encoders import SECOND_LOOK
from roomlens_models.heads import RoomHeads, untrained_odds
from roomlens_models.inference import pixels
from roomlens_models.networks.weights import Tensor
from roomlens_models.training.augmentation import augmented
from roomlens_models.training.course import Recipe
from roomlens_models.training.shards import Example
from roomlens_models.vectors import Vectors, unpack

# Photos of homes fill a small cap of the sphere, so the vectors are centred and stretched for training.
_STRETCH = 40.0
_DISTILLATION_WEIGHT = 0.1
_NO_SECOND_LOOK = np.full(SECOND_LOOK.dimensions, np.nan, "<f2").tobytes()


class Batch(NamedTuple):
    inputs: Tensor
    targets: Tensor
    second_looks: Tensor


class Learner(keras.Model):  # type: ignore[misc]
    def __init__(self, start: RoomHeads, backbone: keras.Model | None, recipe: Recipe) -> None:
        super().__init__()
        self.start, self.backbone, self.recipe = start, backbone, recipe
        self.dimensions, width = start.hidden_kernel.shape
        self.centre = self.add_weight((self.dimensions,), "zeros", trainable=False)
        self.dropout = layers.Dropout(recipe.dropout)
        self.hidden, self.rooms = layers.Dense(width, "relu"), layers.Dense(len(start.rooms))
        # It begins at zero, so that the backbone is not shaken by a random guess at the second look.
        self.imitation = layers.Dense(SECOND_LOOK.dimensions, kernel_initializer="zeros") if recipe.distil else None
        for layer, inputs in ((self.hidden, self.dimensions), (self.rooms, width), (self.imitation, self.dimensions)):
            if layer:
                layer.build((None, inputs))
        self.hidden.set_weights([start.hidden_kernel / _STRETCH, start.hidden_bias])
        self.rooms.set_weights([start.output_kernel, start.output_bias])
        self.built = True

    def centre_on(self, sample: Batch) -> None:
        """Before training. It leaves the heads' answers as they are."""
        centre, start = ops.convert_to_numpy(ops.mean(self._vectors(sample.inputs, training=False), axis=0)), self.start
        self.centre.assign(centre)
        if start.output_kernel.any():  # else the hidden layer has no say yet, and is better off centred too
            self.hidden.bias.assign(start.hidden_bias + centre @ start.hidden_kernel)
        if self.imitation:
            looked_at = np.isfinite(sample.second_looks[:, 0]).sum()
            self.imitation.bias.assign(_STRETCH * np.nansum(sample.second_looks, axis=0) / max(looked_at, 1))

    def heads(self) -> RoomHeads:
        """The dense layers, with the centring folded in."""
        (kernel, bias), (output_kernel, output_bias) = self.hidden.get_weights(), self.rooms.get_weights()
        folded = np.float32(_STRETCH) * kernel
        return replace(
            self.start,
            hidden_kernel=folded,
            hidden_bias=bias - self.centre.numpy() @ folded,
            output_kernel=output_kernel,
            output_bias=output_bias,
        )

    def batch(self, examples: Sequence[Example], epoch: int | None = None) -> Batch:
        """Given an epoch, photos are augmented: in a way that depends on neither the rank nor the batch."""
        inputs: Vectors
        if self.backbone is None:
            inputs = unpack((example.content for example in examples), self.dimensions)
        else:
            height, width = self.backbone.input_shape[1:3]
            photos = [
                augmented(example.content, height, width, Random(f"{self.recipe.seed} {epoch} {example.photo_id}"))
                if epoch and self.recipe.augment
                else pixels(example.content, height, width)
                for example in examples
            ]
            inputs = np.array(photos, np.float32)
        second_looks = unpack((example.second_look or _NO_SECOND_LOOK for example in examples), SECOND_LOOK.dimensions)
        return Batch(inputs, np.array([example.targets for example in examples], np.float32), second_looks)

    def summed_loss(self, batch: Batch, *, training: bool) -> Tensor:
        """A sum over the photos, so that ranks with batches of different sizes add up to the joined batch."""
        vectors = self._vectors(batch.inputs, training=training)
        centred = (vectors - self.centre) * _STRETCH
        hidden = self.dropout(self.hidden(self.dropout(centred, training=training)), training=training)
        log_odds = untrained_odds(ops.matmul(vectors, self.start.prompts.T), ops.log_softmax) + self.rooms(hidden)
        errors = ops.binary_crossentropy(ops.nan_to_num(batch.targets), log_odds, from_logits=True)
        loss = _where_known(batch.targets, errors)
        if self.imitation and training:
            errors = ops.square(self.imitation(centred) - _STRETCH * ops.nan_to_num(batch.second_looks))
            loss += _DISTILLATION_WEIGHT * _where_known(batch.second_looks, errors)
        return loss

    def _vectors(self, inputs: Tensor, *, training: bool) -> Tensor:
        if self.backbone is None:
            return inputs
        return ops.normalize(ops.cast(self.backbone(inputs, training=training), "float32"))


def _where_known(targets: Tensor, errors: Tensor) -> Tensor:
    return ops.sum(ops.where(ops.isnan(targets), 0.0, errors)) / targets.shape[-1]
