"""The classic ResNet50, with ImageNet's weights or with none."""

import keras
import numpy as np
from keras import layers, ops

from roomlens_models.networks.weights import Tensor, Weights, batch_norm, convolution

_MEAN = np.array([0.485, 0.456, 0.406])
_DEVIATION = np.array([0.229, 0.224, 0.225])
_BLOCKS = (3, 4, 6, 3)


def photo_network(checkpoint: Weights | None, height: int, width: int) -> keras.Model:
    """From RGB pixels (0 to 255) to a vector."""

    def normed(x: Tensor, names: tuple[str, str], filters: int, size: int, stride: int = 1, scale: int = 1) -> Tensor:
        if checkpoint:
            return batch_norm(convolution(x, checkpoint / names[0], stride), checkpoint / names[1])
        x = layers.Conv2D(filters, size, stride, "same", use_bias=False, kernel_initializer="he_normal")(x)
        return layers.BatchNormalization(momentum=0.9, gamma_initializer=keras.initializers.Constant(scale))(x)

    def bottleneck(x: Tensor, name: str, filters: int, stride: int) -> Tensor:
        first, second, third = ((f"{name}.conv{index}", f"{name}.bn{index}") for index in (1, 2, 3))
        shortcut = x
        if x.shape[-1] != 4 * filters:
            shortcut = normed(x, (f"{name}.downsample.0", f"{name}.downsample.1"), 4 * filters, 1, stride)
        x = ops.relu(normed(ops.relu(normed(x, first, filters, 1)), second, filters, 3, stride))
        # From scratch, each block begins as its shortcut alone, which steadies the first epochs.
        return ops.relu(normed(x, third, 4 * filters, 1, scale=0) + shortcut)

    pixels = keras.Input((height, width, 3))
    x = layers.Rescaling((1 / 255 / _DEVIATION).tolist(), (-_MEAN / _DEVIATION).tolist())(pixels)
    x = layers.MaxPooling2D(3, 2)(layers.ZeroPadding2D(1)(ops.relu(normed(x, ("conv1", "bn1"), 64, 7, 2))))
    for group, blocks in enumerate(_BLOCKS):
        for block in range(blocks):
            x = bottleneck(x, f"layer{group + 1}.{block}", 64 << group, stride=2 if group and not block else 1)
    return keras.Model(pixels, layers.GlobalAveragePooling2D()(x))
