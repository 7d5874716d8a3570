"""From a Keras network to the OpenVINO files that scoring runs."""

from pathlib import Path

import keras
import openvino as ov
import tensorflow as tf

from roomlens_models.quantisation import quantise


def export(network: keras.Model, file: Path, *, int8: bool = False) -> None:
    """Write `file` (.xml) and its weights (.bin). The .xml appears last, so it marks a whole export."""
    forward = tf.function(lambda inputs: network(inputs, training=False), autograph=False)
    converted = ov.convert_model(forward.get_concrete_function(tf.TensorSpec(network.input_shape, network.input.dtype)))
    partial = file.with_name(f"partial-{file.name}")
    ov.save_model(quantise(converted) if int8 else converted, partial)
    for suffix in (".bin", ".xml"):
        partial.with_suffix(suffix).replace(file.with_suffix(suffix))
