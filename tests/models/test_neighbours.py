import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from roomlens_models.neighbours import Index, build_shard
from roomlens_models.vectors import unit


def index_of(folder, *shards):
    for number, vectors in enumerate(shards):
        (folder / str(number)).write_bytes(build_shard(vectors))
    return Index([folder / str(number) for number in range(len(shards))])


@pytest.fixture(scope="module")
def vectors():
    """Like photos' vectors, they share a direction and fall into clusters."""
    random = np.random.default_rng(0)
    return unit(2 + random.normal(size=(30, 128))[random.integers(30, size=5000)] + random.normal(size=(5000, 128)))


@pytest.fixture(scope="module")
def index(vectors, tmp_path_factory):
    return index_of(tmp_path_factory.mktemp("index"), vectors[:3000], vectors[3000:4999], vectors[4999:])


def test_queries_far_from_every_photo_find_what_exact_search_does(index, vectors):
    queries = unit(np.random.default_rng(1).normal(size=(40, 128)))
    found = [index.nearest(query, 10, np.ones(len(vectors), bool)) for query in queries]
    exact = np.argsort(-queries @ vectors.T)[:, :10]
    assert np.mean([np.isin(best, answer) for best, answer in zip(exact, found, strict=True)]) >= 0.95


@settings(max_examples=30)
@given(st.sets(st.integers(0, 4999), max_size=40), st.integers(0, 4999))
def test_a_narrow_filter_loses_no_photo_and_lets_in_no_other(index, vectors, allowed, asked):
    found = index.nearest(vectors[asked], 40, np.isin(np.arange(len(vectors)), list(allowed)))
    assert sorted(found) == sorted(allowed)


def test_a_place_gives_back_its_vector_whichever_shard_holds_it(index, vectors):
    places = np.array([4999, 0, 3000, 2999])
    np.testing.assert_allclose(index.vectors(places, 128), vectors[places], atol=0.002)
