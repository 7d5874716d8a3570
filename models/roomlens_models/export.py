"""From a Keras network to the OpenVINO files that scoring runs."""

from pathlib import Path

import keras
import numpy as np
import openvino as ov
import tensorflow as tf

from roomlens_models.errors import ModelError
from roomlens_models.inference import forget_networks, run
from roomlens_models.quantisation import quantise
from roomlens_models.vectors import unit


def export(network: keras.Model, file: Path, *, int8: bool = False) -> None:
    """Write `file` (.xml) and its weights (.bin). The .xml appears last, so it marks a whole export."""
    forward = tf.function(lambda inputs: network(inputs, training=False), autograph=False)
    converted = ov.convert_model(forward.get_concrete_function(tf.TensorSpec(network.input_shape, network.input.dtype)))
    partial = file.with_name(f"partial-{file.name}")
    ov.save_model(quantise(converted) if int8 else converted, partial)
    _verify(network, partial, least_cosine=0.85 if int8 else 0.99)
    for suffix in (".bin", ".xml"):
        partial.with_suffix(suffix).replace(file.with_suffix(suffix))


def _verify(network: keras.Model, exported: Path, least_cosine: float) -> None:
    """A wrong conversion raises nothing, and every stored vector would be wrong."""
    probe = np.random.default_rng(0).integers(1, 256, (1, *network.input_shape[1:])).astype(network.input.dtype)
    if probe.ndim == 4:
        probe = np.sort(probe, axis=1)  # a gradient is more like a photo than noise is
    cosine = float(np.sum(run(exported, probe) * unit(keras.ops.convert_to_numpy(network(probe)))))
    forget_networks()
    if not cosine >= least_cosine:
        raise ModelError(f"OpenVINO {ov.__version__} does not reproduce {exported.stem} (cosine {cosine:.3f}).")
