import math

import pytest

import roomlens
from roomlens_jobs.errors import RoomlensError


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
