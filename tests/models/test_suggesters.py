from random import Random

import numpy as np
import pytest

from roomlens_models.suggesters import Suggester, cosine_with_prior, network

TERMS = ["fireplace", "pool"]


def examples(wordings):
    random = Random(0)
    chosen = np.array([random.randrange(2) for _ in range(600)])
    return [f"{wordings[term]} {random.choice(['today', 'now', 'again'])}" for term in chosen], chosen


@pytest.mark.parametrize("fit", [cosine_with_prior, pytest.param(network, marks=pytest.mark.slow)])
def test_a_stored_model_gives_a_new_text_the_term_of_its_like(fit):
    model = Suggester.from_bytes(fit(*examples(["a cold night", "a hot day"]), TERMS).to_bytes())
    assert model.terms[model(["So COLD!", "what a hot day"]).argmax(axis=1)].tolist() == TERMS
    assert (model.knows("cold feet"), model.knows("zebra")) == (True, False)


@pytest.mark.slow
def test_only_the_network_reads_word_order():
    texts, chosen = examples(["heat not water", "water not heat"])
    assert network(texts, chosen, TERMS).accuracy(texts, chosen) == 1
    assert cosine_with_prior(texts, chosen, TERMS).accuracy(texts, chosen) < 0.6
