"""The ranks that train one model together."""

import os
from collections.abc import Sequence

import keras
import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

from roomlens_models.networks.weights import Tensor


class Team:
    """One process, which needs no Horovod."""

    rank = 0
    size = 1
    has_horovod = False

    def total(self, tensors: Sequence[Tensor]) -> list[Tensor]:
        """Each tensor, summed over the ranks. All must call it, and all get the same."""
        return list(tensors)

    def tally(self, *numbers: float) -> NDArray[np.float64]:
        return np.asarray(self.total([np.array(numbers, np.float64)])[0])

    def average(self, variables: Sequence[keras.Variable], weight: float) -> None:
        """Set each variable to its mean over the ranks, in which this rank counts by `weight`."""
        if self.size > 1 and variables:
            share = weight / self.tally(weight)[0]
            for variable, mean in zip(variables, self.total([v.value * share for v in variables]), strict=True):
                variable.assign(mean)

    def agrees(self, number: int) -> bool:
        by_rank = self.tally(*(number * (rank == self.rank) for rank in range(self.size)))
        return bool((by_rank == number).all())


class HorovodTeam(Team):
    """Sums are made here, in the open: under Keras 3, Horovod's own optimizer silently leaves gradients unaveraged."""

    has_horovod = True

    def __init__(self) -> None:
        import horovod.tensorflow as hvd

        hvd.init()
        self._hvd, self.rank, self.size = hvd, hvd.rank(), hvd.size()
        if gpus := tf.config.list_physical_devices("GPU"):
            gpu = gpus[hvd.local_rank() % len(gpus)]
            tf.config.set_visible_devices(gpu, "GPU")
            tf.config.experimental.set_memory_growth(gpu, True)
        else:  # threads that compete for a core spin, and cost far more than they give
            cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
            tf.config.threading.set_intra_op_parallelism_threads(max(cores // hvd.local_size(), 1))
            tf.config.threading.set_inter_op_parallelism_threads(1)

    def total(self, tensors: Sequence[Tensor]) -> list[Tensor]:
        with tf.device(None if self._hvd.nccl_built() else "/CPU:0"):  # Gloo sums in the host's memory
            return list(self._hvd.grouped_allreduce([tf.identity(tensor) for tensor in tensors], op=self._hvd.Sum))
