from io import BytesIO
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageFilter

from roomlens_models.appearance import COPY_DISTANCE, appearance_of
from roomlens_models.decoding import decode


def mosaic(seed, size=(400, 300)):
    tiles = np.random.default_rng(seed).integers(0, 256, (15, 20, 3), np.uint8)
    return Image.fromarray(tiles).resize(size, Image.Resampling.NEAREST)


def appearance(image, quality=90):
    content = BytesIO()
    image.save(content, "JPEG", quality=quality)
    return appearance_of(decode(content.getvalue()))


def distance(one, other):
    return (int.from_bytes(one.perceptual_hash) ^ int.from_bytes(other.perceptual_hash)).bit_count()


@settings(max_examples=30)
@given(st.integers(0, 1000), st.integers(200, 1200), st.integers(40, 95))
def test_a_resized_copy_is_near_and_another_picture_is_far(seed, width, quality):
    original = appearance(mosaic(seed))
    assert distance(original, appearance(mosaic(seed).resize((width, width * 3 // 4)), quality)) <= COPY_DISTANCE
    assert distance(original, appearance(mosaic(seed + 1))) > 3 * COPY_DISTANCE


@pytest.mark.parametrize(
    ("image", "flaw"),
    [
        (mosaic(1, (200, 150)), None),
        (mosaic(1, (400, 80)), None),
        (mosaic(1, (120, 90)), "tiny"),
        (mosaic(1).filter(ImageFilter.GaussianBlur(4)), "blurred"),
        (Image.new("RGB", (400, 300), "grey"), "blank"),
    ],
)
def test_flaws(image, flaw):
    assert appearance(image).flaw == flaw


def test_real_photos_are_not_flawed(reference_data):
    files = sorted((reference_data / "rooms/photos").iterdir())[::3]
    assert {appearance_of(decode(file.read_bytes())).flaw for file in files} == {None}


def test_every_orientation_of_a_picture_is_a_copy(reference_data):
    found = [appearance_of(decode(file.read_bytes())) for file in reference_data.glob("formats/Landscape_*")]
    assert max(distance(*pair) for pair in combinations(found, 2)) <= COPY_DISTANCE
