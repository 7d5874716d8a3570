import numpy as np

from roomlens_models.few_shot import FewShot, learn
from roomlens_models.vectors import unit

AXES = np.eye(32)
random = np.random.default_rng(0)


def around(*centres, count=20):
    return unit(np.repeat(centres, count, axis=0) + random.normal(scale=0.08, size=(len(centres) * count, 32)))


CATALOGUE = around(*AXES[10:20])


def test_classes_are_told_apart_and_the_rest_of_the_catalogue_is_none_of_them():
    model, accuracies = learn(around(*AXES[:3]), np.repeat(range(3), 20), CATALOGUE)
    model = FewShot.from_bytes(model.to_bytes())
    assert accuracies == {"linear head": 1, "neighbours": 1}
    assert (model(around(*AXES[:3])) > 0.5).tolist() == np.repeat(np.eye(3, dtype=bool), 20, axis=0).tolist()
    assert model(around(*AXES[10:20])).max() < 0.1


def test_the_vote_is_kept_where_no_line_parts_the_classes():
    crosswise = (AXES[0], -AXES[0], AXES[1], -AXES[1])
    model, accuracies = learn(around(*crosswise), np.repeat([0, 1], 40), CATALOGUE)
    assert accuracies["neighbours"] == 1 > accuracies["linear head"]
    assert model.shares(around(*crosswise, count=1)).argmax(axis=1).tolist() == [0, 0, 1, 1]


def test_one_feature_is_found_though_the_catalogue_that_it_is_set_against_has_it_too():
    model, _ = learn(around(AXES[0], count=5), np.zeros(5, int), np.vstack([CATALOGUE, around(AXES[0])]))
    assert model(around(AXES[0])).min() > 0.5 > model(CATALOGUE).max()


def test_three_examples_make_it_sure_enough_for_a_collection():
    model, _ = learn(around(AXES[0], count=3), np.zeros(3, int), CATALOGUE)
    assert model(around(AXES[0])).min() > 0.8
    assert model(CATALOGUE).max() < 0.5


def test_labels_that_mean_nothing_get_no_flattering_accuracy():
    _, accuracies = learn(around(AXES[0], count=80), np.repeat([0, 1], 40), CATALOGUE)
    assert max(accuracies.values()) < 0.7
