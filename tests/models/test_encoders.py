"""The Keras ports against open_clip and transformers, whose first five output values are kept here."""

from io import BytesIO
from random import Random

import numpy as np
import pytest

from roomlens.sample import scenes
from roomlens_jobs.settings import Settings
from roomlens_models.encoders import FIRST_PASS, SECOND_LOOK, NetworkCache
from roomlens_models.errors import ModelError
from roomlens_models.inference import photo_vectors, pixels, run
from roomlens_models.vectors import unit

pytestmark = pytest.mark.slow

y, x, channel = np.mgrid[:224, :224, :3]
WAVES = (127.5 + 127.5 * np.sin(x / (9 + 4 * channel)) * np.cos(y / (23 - 5 * channel))).astype(np.uint8)[None]


@pytest.fixture(scope="module")
def cache():
    return NetworkCache(Settings().cache.expanduser())


@pytest.fixture(scope="module")
def thumbnails():
    files = []
    for draw in (scenes.kitchen, scenes.bedroom, scenes.bathroom, scenes.pool, scenes.exterior):
        canvas, file = scenes.Canvas(Random(1)), BytesIO()
        draw(canvas)
        canvas.finish().save(file, "JPEG")
        files.append(file.getvalue())
    return files


def float_resnet(height, width):
    from roomlens_models.networks import clip
    from roomlens_models.networks.weights import Weights

    checkpoint = FIRST_PASS.checkpoint
    return clip.photo_network(Weights(checkpoint.file(checkpoint.weights_file, None)), height, width)


def test_the_resnet_matches_open_clip():
    (vector,) = unit(np.asarray(float_resnet(224, 224)(WAVES.astype("float32"))))
    assert vector[:5] == pytest.approx([0.00246, -0.01833, -0.01295, 0.00004, 0.01374], abs=5e-5)


def test_the_exported_second_look_matches_transformers(cache):
    (vector,) = run(cache.photo_network(SECOND_LOOK), WAVES)
    assert vector[:5] == pytest.approx([0.00243, -0.02987, 0.01875, 0.00671, 0.00677], abs=2e-3)


@pytest.mark.parametrize(
    ("encoder", "expected"),
    [
        (FIRST_PASS, [0.00526, 0.04247, 0.01588, 0.0004, -0.01273]),
        (SECOND_LOOK, [0.00194, 0.0112, 0.00273, 0.0203, 0.32792]),
    ],
    ids=["clip", "siglip"],
)
def test_text_vectors_match_the_reference_in_any_letter_case(cache, encoder, expected):
    vector, too_long = cache.text_vectors(encoder, ["A photo of a Kitchen Island", "kitchen " * 500])
    assert vector[:5] == pytest.approx(expected, abs=2e-3)
    assert np.linalg.norm(too_long) == pytest.approx(1, abs=1e-3)


def test_int8_stays_close_to_the_float_network(cache, thumbnails):
    size = FIRST_PASS.height, FIRST_PASS.width
    exact = unit(
        np.asarray(float_resnet(*size)(np.stack([pixels(file, *size) for file in thumbnails]).astype("float32")))
    )
    cosines = np.sum(exact * photo_vectors(cache.photo_network(FIRST_PASS), thumbnails), axis=1)
    assert cosines.mean() > 0.94


def test_a_vector_does_not_depend_on_the_other_photos_in_its_batch(cache, thumbnails):
    network = cache.photo_network(FIRST_PASS)
    together, alone = photo_vectors(network, thumbnails, 1)[2], photo_vectors(network, thumbnails[2:3], 1)[0]
    assert together == pytest.approx(alone, abs=1e-6)


def test_a_weights_folder_without_the_file_says_how_to_get_it(tmp_path):
    with pytest.raises(ModelError, match=r"tokenizer\.json is missing.*hf download timm/resnet50_clip\.openai"):
        NetworkCache(tmp_path, weights=tmp_path).text_vectors(FIRST_PASS, ["kitchen"])
