import csv

import numpy as np
import pytest

from roomlens_models.hub import IMAGENET
from roomlens_models.inference import pixels

pytestmark = pytest.mark.slow

# Four-poster, quilt and studio couch; bathtub, medicine chest, shower curtain, toilet seat, tub and washbasin.
IMAGENET_CLASSES = {"bedroom": {564, 750, 831}, "bathroom": {435, 648, 794, 861, 876, 896}}


def test_imagenets_own_classifier_finds_beds_and_basins_in_our_vectors(reference_data):
    from roomlens_models.networks import resnet
    from roomlens_models.networks.weights import Weights

    checkpoint, houses = Weights(IMAGENET.file(IMAGENET.weights_file, None)), reference_data / "houses"
    network, (kernel, bias) = resnet.photo_network(checkpoint, 224, 224), (checkpoint / "fc").linear()
    golden = [
        row for row in csv.DictReader((houses / "golden_rooms.csv").read_text().splitlines()) if row["present"] == "1"
    ]
    for room, classes in IMAGENET_CLASSES.items():
        photos = [
            pixels((houses / row["photo"]).read_bytes(), 224, 224)
            for row in [r for r in golden if r["room"] == room][:6]
        ]
        scores = network.predict_on_batch(np.array(photos, np.float32)) @ kernel + bias
        assert sum(bool(classes & set(best)) for best in np.argsort(-scores)[:, :3]) >= 5


def test_from_scratch_it_has_resnet50s_size_and_survives_its_archive():
    from roomlens_models.networks import archive, resnet

    network = resnet.photo_network(None, 32, 48)
    photos = np.random.default_rng(0).uniform(0, 255, (2, 32, 48, 3))
    assert sum(np.prod(weight.shape) for weight in network.trainable_weights) == 23_508_032
    np.testing.assert_array_equal(archive.from_bytes(archive.to_bytes(network))(photos), network(photos))
