"""The training loop. Every rank runs it, and rank 0 keeps the records."""

import io
import math
import time
import zlib
from collections.abc import Iterator
from typing import Literal

import keras
import numpy as np
import tensorflow as tf

from roomlens_models.errors import ModelError
from roomlens_models.heads import RoomHeads
from roomlens_models.networks.archive import from_bytes, to_bytes
from roomlens_models.networks.weights import Tensor
from roomlens_models.training.course import Epoch, History, checksum
from roomlens_models.training.learner import Batch, Learner
from roomlens_models.training.logbook import Logbook
from roomlens_models.training.shards import Example, prefetched, shard, shuffled_batches, whole_set
from roomlens_models.training.team import Team
from roomlens_models.training.workspace import BACKBONE, CHECKPOINT, HEADS, HISTORY, Workspace

_WARM_UP = 0.05  # of the whole course
_SAMPLE = 32

SplitName = Literal["train", "validation"]


class Trainer:
    def __init__(self, workspace: Workspace, team: Team) -> None:
        self.workspace, self.team, self.course = workspace, team, workspace.course
        self.recipe, self.logbook = self.course.recipe, Logbook(workspace, keeps_records=team.rank == 0)
        keras.utils.set_random_seed(self.recipe.seed + team.rank)
        self.learner = Learner(RoomHeads.from_bytes(workspace.read(f"start/{HEADS}")), self._backbone(), self.recipe)

        in_backbone = self.learner.backbone.trainable_weights if self.learner.backbone else []
        in_heads = [weight for weight in self.learner.trainable_weights if id(weight) not in map(id, in_backbone)]
        self.trained = in_heads + in_backbone
        # Pretrained weights need a far gentler rate than the heads do.
        self.optimizers = [(keras.optimizers.AdamW(weight_decay=0.1), self.recipe.head_rate, in_heads)]
        if in_backbone:
            self.optimizers.append((keras.optimizers.AdamW(weight_decay=0.01), self.recipe.backbone_rate, in_backbone))
        for optimizer, _, weights in self.optimizers:
            optimizer.build(weights)
        self.state = self.learner.weights + [v for optimizer, _, _ in self.optimizers for v in optimizer.variables]
        self.history, self.best = History(), self.learner.get_weights()

    def fit(self) -> None:
        """Train from the last checkpoint, or from the start, and leave the best epoch's model under `trained/`."""
        if self.workspace.exists(CHECKPOINT):
            self._restore()
        else:
            self._begin()
        epochs = self.recipe.epochs if self.course.train.rows else 0  # all of a small catalogue may be golden
        while len(self.history.epochs) < epochs and self.history.epochs_since_best < self.recipe.patience:
            epoch = self._pass("train")
            if self.course.validation.rows:
                epoch.validation_loss = self._pass("validation").loss
            self.history.epochs.append(epoch)
            weights = self.learner.get_weights()
            if not self.team.agrees(sum(zlib.crc32(np.ascontiguousarray(weight).data) for weight in weights)):
                raise ModelError(f"The ranks hold different weights after epoch {epoch.number}.")
            if self.history.epochs_since_best == 0:
                self.best = weights
            if self.team.rank == 0:
                self._checkpoint()
            self.logbook.end_of(epoch)
        self.learner.set_weights(self.best)
        if self.team.rank == 0:
            self._hand_in()

    def _pass(self, split: SplitName) -> Epoch:
        """Go through a split once. A rank whose shard has run out adds zeros until all have, so none waits for ever."""
        epoch, expected = Epoch(number=len(self.history.epochs) + 1), getattr(self.course, split)
        batches, totals, own_photos, began = prefetched(self._batches(split, epoch.number)), np.zeros(4), 0, time.time()
        while True:
            asked = time.time()
            examples, batch = next(batches, ([], None))
            waited = time.time() - asked
            loss, gradients = self._evaluate(batch, learning=split == "train")
            step = self.team.tally(len(examples), checksum(example.photo_id for example in examples), loss, waited)
            if not step[0]:
                break
            if not math.isfinite(step[2]):
                raise ModelError(f"The loss is {step[2]} in epoch {epoch.number}. Try a lower learning rate.")
            totals, own_photos = totals + step, own_photos + len(examples)
            if split == "train":
                progress = (epoch.number - 1 + (totals[0] - step[0] / 2) / expected.rows) / self.recipe.epochs
                factor = rate_factor(progress, self.team.size)
                self._apply(self.team.total(gradients), tf.constant([step[0], factor], "float32"))
            seconds = time.time() - began
            epoch.photos, epoch.loss = int(totals[0]), totals[2] / totals[0]
            epoch.photos_per_second, epoch.input_wait = totals[0] / seconds, totals[3] / self.team.size / seconds
            if split == "train":
                self.logbook.during(epoch)

        # Some releases of Petastorm lose rows without a word.
        if (totals[0], totals[1]) != (expected.rows, expected.checksum):
            raise ModelError(
                f"Epoch {epoch.number} read {totals[0]:,.0f} rows, and not each of the {expected.rows:,} in the "
                f"{split} set once. Its files have changed, or the reader has lost some."
            )
        if split == "train" and self.learner.backbone and not self.recipe.freeze_batch_norm:
            self.team.average(self.learner.backbone.non_trainable_weights, own_photos)  # BatchNorm's statistics
        return epoch

    def _batches(self, split: SplitName, epoch: int) -> Iterator[tuple[list[Example], Batch | None]]:
        seed, team = self.recipe.seed * 1000 + epoch, self.team
        if team.has_horovod:
            row_groups = shard(self.workspace, split, seed, team.rank, team.size)
        else:
            row_groups = whole_set(self.workspace, split, seed)
        for examples in shuffled_batches(row_groups, self.recipe.batch, seed):
            yield examples, self.learner.batch(examples, epoch if split == "train" else None)

    def _evaluate(self, batch: Batch | None, *, learning: bool) -> tuple[float, list[Tensor]]:
        if batch is None:
            return 0, [tf.zeros(weight.shape) for weight in self.trained if learning]
        loss, gradients = self._loss_and_gradients(batch) if learning else (self._loss(batch), [])
        return float(loss), gradients

    @tf.function(autograph=False, reduce_retracing=True)  # type: ignore[untyped-decorator]
    def _loss(self, batch: Batch) -> Tensor:
        return self.learner.summed_loss(batch, training=False)

    @tf.function(autograph=False, reduce_retracing=True)  # type: ignore[untyped-decorator]
    def _loss_and_gradients(self, batch: Batch) -> tuple[Tensor, list[Tensor]]:
        with tf.GradientTape() as tape:
            loss = self.learner.summed_loss(batch, training=True)
        return loss, tape.gradient(loss, self.trained)

    @tf.function(autograph=False)  # type: ignore[untyped-decorator]
    def _apply(self, summed: list[Tensor], photos_and_factor: Tensor) -> None:
        (photos, factor), gradients = tf.unstack(photos_and_factor), iter(summed)
        for optimizer, rate, weights in self.optimizers:
            optimizer.learning_rate.assign(rate * factor)
            optimizer.apply([next(gradients) / photos for _ in weights], weights)

    def _backbone(self) -> keras.Model | None:
        if not self.workspace.exists(f"start/{BACKBONE}"):
            return None
        backbone = from_bytes(self.workspace.read(f"start/{BACKBONE}"))
        mixed = _gpu_has_bfloat16() if self.recipe.mixed_precision is None else self.recipe.mixed_precision
        for layer in backbone.layers:
            layer.dtype_policy = "mixed_bfloat16" if mixed else "float32"
            if isinstance(layer, keras.layers.BatchNormalization):
                layer.trainable = not self.recipe.freeze_batch_norm
        return backbone

    def _begin(self) -> None:
        """Every rank starts with rank 0's weights."""
        first_group = next(whole_set(self.workspace, "train", self.recipe.seed), [])
        if self.team.rank == 0 and first_group:
            self.learner.centre_on(self.learner.batch(first_group[: _SAMPLE if self.learner.backbone else None]))
        self.team.average(self.learner.weights, weight=self.team.rank == 0)

    def _checkpoint(self) -> None:
        content = io.BytesIO()
        np.savez(content, self.history.model_dump_json(), *(variable.numpy() for variable in self.state), *self.best)
        self.workspace.write(CHECKPOINT, content.getvalue())

    def _restore(self) -> None:
        history, *arrays = np.load(io.BytesIO(self.workspace.read(CHECKPOINT))).values()
        self.history, self.best = History.model_validate_json(str(history)), arrays[len(self.state) :]
        for variable, array in zip(self.state, arrays, strict=False):
            variable.assign(array)

    def _hand_in(self) -> None:
        if backbone := self.learner.backbone:
            for layer in backbone.layers:
                layer.dtype_policy = "float32"
            self.workspace.write(f"trained/{BACKBONE}", to_bytes(backbone))
        self.workspace.write(f"trained/{HEADS}", self.learner.heads().to_bytes())
        self.workspace.write(HISTORY, self.history.model_dump_json().encode())


def rate_factor(progress: float, ranks: int) -> float:
    """A linear warm-up, then a cosine. For Adam, the rate grows with the root of the joined batch's size."""
    return math.sqrt(ranks) * min(progress / _WARM_UP, 1) * (1 + math.cos(math.pi * progress)) / 2


def _gpu_has_bfloat16() -> bool:
    """bfloat16 has the range of float32, so the loss needs no scaling."""
    gpus = map(tf.config.experimental.get_device_details, tf.config.get_visible_devices("GPU"))
    return any(gpu.get("compute_capability", (0, 0)) >= (8, 0) for gpu in gpus)
