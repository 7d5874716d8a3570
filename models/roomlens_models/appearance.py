"""What a picture's pixels tell without a network: whether it is a copy of another, and whether it is fit to show."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from PIL import Image

from roomlens_models.decoding import Picture

HASH_BITS = 256
# Differing bits. Resized and re-encoded copies differ in up to 8, and two bathrooms built to one plan in 48.
COPY_DISTANCE = 16

_GRID = 64
_FREQUENCIES = 16
_COSINES = np.cos(np.pi / _GRID * np.outer(np.arange(_FREQUENCIES), np.arange(_GRID) + 0.5))

_TINY_SIDE = 150  # the longer one, so that a panorama is not tiny
_BLANK_SPREAD = 3  # grey levels
_BLURRED_EDGE = 0.1  # of the contrast: what is left after a blur of two pixels in 400


@dataclass(frozen=True)
class Appearance:
    perceptual_hash: bytes | None  # None for a blank picture, whose hash would be noise
    flaw: Literal["blank", "tiny", "blurred"] | None


def appearance_of(picture: Picture) -> Appearance:
    grey = picture.image.convert("L")
    coarse = np.asarray(grey.resize((_GRID, _GRID), Image.Resampling.BILINEAR), np.float64)
    if coarse.std() < _BLANK_SPREAD:
        return Appearance(None, "blank")
    waves = _COSINES @ coarse @ _COSINES.T
    perceptual_hash = np.packbits(waves > np.median(waves)).tobytes()
    if max(picture.width, picture.height) < _TINY_SIDE:
        return Appearance(perceptual_hash, "tiny")
    return Appearance(perceptual_hash, "blurred" if _sharpest_edge(grey) < _BLURRED_EDGE * np.ptp(coarse) else None)


def _sharpest_edge(grey: Image.Image) -> int:
    """One crisp edge is enough: a sharp photo of an empty white room has few."""
    rows = np.asarray(grey)[::3].astype(np.int16)
    return int(np.abs(np.diff(rows, n=2)).max(initial=0))
