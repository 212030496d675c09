from itertools import combinations

import numpy as np
import pytest
from helpers import seeded, seeds
from hypothesis import given
from scipy.spatial.distance import cdist
from scipy.stats import binomtest
from sklearn import metrics
from sklearn.neighbors import NearestNeighbors
from sklearn.svm import SVC

from shapecore import retrieval
from shapecore.retrieval import feature_map, nearest, precisions, score_retrieval, set_distances
from shapecore.scoring import interval, score_classes
from shapecore.shrec import score_list, score_shrec
from shapecore.svm import polynomial_svm


def plain_distances(features):
    pairs = [[cdist(a, b) for b in features] for a in features]
    return np.array([[(each.min(0).mean() + each.min(1).mean()) / 2 for each in row] for row in pairs])


def test_set_distance_by_hand():
    a, b = np.array([[[0.0], [1], [2]]]), np.array([[[0.0], [0], [8]]])
    assert set_distances(a, b)[0, 0] == pytest.approx(((0 + 1 + 2) / 3 + (0 + 0 + 6) / 3) / 2)


@seeded
@given(seeds)
def test_set_distances_and_map_agree_with_scipy_and_scikit_learn(seed):
    random = np.random.default_rng(seed)
    features, labels = random.normal(size=(14, random.integers(1, 4), 5)) + 50, np.arange(14) % 3
    distances = plain_distances(features)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(retrieval, "BLOCK", random.integers(1, 500))
        np.testing.assert_allclose(set_distances(features, features), distances, atol=1e-6)
        for leave_out in (True, False):
            others = ~np.eye(14, dtype=bool) | (not leave_out)
            each = [
                metrics.average_precision_score((labels == labels[k])[row], -distances[k, row])
                for k, row in enumerate(others)
            ]
            assert score_retrieval(features, labels, leave_out)["map"] == pytest.approx(np.mean(each))


@seeded
@given(seeds)
def test_ties_are_treated_as_scikit_learn_treats_them(seed):
    distances, relevant = np.random.default_rng(seed).integers(4, size=20), np.arange(20) < 6
    assert precisions(distances, relevant).mean() == pytest.approx(
        metrics.average_precision_score(relevant, -distances)
    )


def test_precision_recall_curve_by_hand():
    # The three a's find their two others at ranks (1, 3), (1, 3) and (2, 3). The b has nothing to find.
    found = score_retrieval(np.array([[0.0], [1], [3], [7]]), np.array(list("aaba")))
    assert found["precision"] == pytest.approx([(1 + 1 + 1 / 2) / 3] * 10 + [2 / 3] * 10)


def test_shrec_scores_by_hand():
    dcg, ideal = 1 + 0 + 3 / np.log2(3) + 0, 3 + 1
    assert score_list(np.array([1, 0, 3, 0]), 5) == pytest.approx((1 / 2, 2 / 5, 4 / 9, (1 + 2 / 3) / 2, dcg / ideal))
    assert score_list(np.full(1500, 3), 2000) == pytest.approx((1, 1, 1, 1, 1))
    assert score_list(np.zeros(3), 5) == (0, 0, 0, 0, 0)


def test_shrec_averages_over_queries_and_over_categories():
    categories = np.array(list("aaab"))
    found = score_shrec(np.array([[0.0], [1], [3], [7]]), np.zeros(4), categories, categories)
    assert (found["micro"]["precision"], found["macro"]["precision"]) == pytest.approx((10 / 16, 1 / 2))


def test_class_scores_agree_with_scikit_learn():
    truth, predicted = np.random.default_rng(0).choice(3, (2, 99), p=[0.6, 0.3, 0.1])
    assert score_classes(truth, predicted, 3) == {
        "accuracy": pytest.approx(metrics.accuracy_score(truth, predicted)),
        "class_accuracy": pytest.approx(metrics.balanced_accuracy_score(truth, predicted)),
        "confusion": metrics.confusion_matrix(truth, predicted).tolist(),
    }


@pytest.mark.parametrize("right", [0, 450, 819, 899])
def test_the_interval_is_wilsons(right):
    assert interval(right / 899, 899) == pytest.approx(binomtest(right, 899).proportion_ci(method="wilson"), abs=1e-7)


def test_the_svm_is_the_papers_kernel_with_one_against_one_votes():
    random = np.random.default_rng(0)
    labels = np.arange(120) % 4
    features = 20 * (random.normal(size=(120, 6)) + 1.5 * np.eye(6)[labels])
    kernel, votes = (1 + 0.001 * features @ features.T) ** 2, np.zeros((120, 4))
    for pair in combinations(range(4), 2):
        rows = np.isin(labels, pair)
        machine = SVC(C=1, kernel="precomputed").fit(kernel[rows][:, rows], labels[rows])
        votes[np.arange(120), machine.predict(kernel[:, rows])] += 1
    np.testing.assert_array_equal(
        polynomial_svm(standardize=False).fit(features, labels).predict(features), votes.argmax(1)
    )


def test_nearest_agrees_with_scikit_learn_and_leaves_out_only_the_query():
    points = np.random.default_rng(0).normal(size=(40, 5))
    expected = NearestNeighbors(n_neighbors=7).fit(points).kneighbors(return_distance=False)
    assert [nearest(points, k).tolist() for k in range(40)] == expected.tolist()
    assert nearest(np.zeros((3, 2)), 1).tolist() == [0, 2]


def test_a_feature_map_keeps_neighbours_together_and_takes_identical_features():
    labels = np.arange(30) % 3
    places = feature_map(np.random.default_rng(0).normal(size=(30, 3)) + 20 * np.eye(3)[labels])
    assert all((labels[nearest(places, k, 3)] == labels[k]).all() for k in range(30))
    assert np.isfinite(feature_map(np.zeros((2, 4)))).all()
