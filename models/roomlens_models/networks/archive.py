"""A whole network as one `.npz`, which any Keras backend can load: its layers as JSON, then its weights.

Keras 3.16 cannot write its own format under NumPy 1, which Petastorm needs.
"""

import io

import keras
import numpy as np


def to_bytes(network: keras.Model) -> bytes:
    content = io.BytesIO()
    np.savez(content, np.bytes_(network.to_json()), *network.get_weights())
    return content.getvalue()


def from_bytes(content: bytes) -> keras.Model:
    layers, *weights = np.load(io.BytesIO(content)).values()
    network = keras.models.model_from_json(layers.item().decode())
    network.set_weights(weights)
    return network
