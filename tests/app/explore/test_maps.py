import math

import numpy as np
import pytest

import roomlens
from roomlens_jobs.errors import RoomlensError
from roomlens_models.projection import silhouette


def test_rooms_lie_apart_on_the_map(sample_lake):
    drawn = roomlens.photo_map(lake=sample_lake)
    assert len(drawn.points) == 60
    assert drawn.silhouette > 0.5


def test_the_autoencoder_places_a_photo_among_its_kind_and_tsne_says_that_it_cannot(sample_lake, sample_feed):
    kitchen = sample_feed / "photos" / "home-03-3.jpg"
    *others, placed = roomlens.photo_map("vae", place=[kitchen], lake=sample_lake).points.to_pylist()
    nearest = sorted(others, key=lambda other: math.hypot(other["x"] - placed["x"], other["y"] - placed["y"]))
    assert [other["label"] for other in nearest[:3]] == ["kitchen"] * 3
    with pytest.raises(RoomlensError, match="t-SNE cannot place"):
        roomlens.photo_map("tsne", place=[kitchen], lake=sample_lake)


def test_a_stray_label_does_not_sink_the_silhouette():
    points = np.random.default_rng(0).normal(size=(100, 2)) + np.repeat([[0, 0], [30, 0]], 50, axis=0)
    assert silhouette(points, ["gym", *["kitchen"] * 49, *["pool"] * 49, "barn"]) > 0.9
    assert silhouette(points[:3], ["gym", "pool", "barn"]) is None
