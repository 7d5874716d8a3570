"""The ways in which two photos of one room differ, dealt at random."""

from random import Random

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageEnhance

from roomlens_models.decoding import decode

# Any less, and the bed or the stove that the label rests on is too often cut away.
_LEAST_SIDE_KEPT = 0.8


def augmented(thumbnail: bytes, height: int, width: int, random: Random) -> NDArray[np.uint8]:
    image = decode(thumbnail).image
    across, down = (side * random.uniform(_LEAST_SIDE_KEPT, 1) for side in image.size)
    left, top = random.uniform(0, image.width - across), random.uniform(0, image.height - down)
    image = image.resize((width, height), Image.Resampling.BICUBIC, (left, top, left + across, top + down))
    if random.random() < 0.5:
        image = image.transpose(Image.Transpose.FLIP_LEFT_RIGHT)
    for change in (ImageEnhance.Brightness, ImageEnhance.Color):
        image = change(image).enhance(random.uniform(0.85, 1.15))
    return np.asarray(image)
