import numpy as np
import pytest
from sklearn.neighbors import KNeighborsClassifier

from shapecore import panoramas
from shapecore.toys import OBJECTS, toy, toy_set


@pytest.mark.parametrize("name", OBJECTS)
def test_a_seed_fixes_a_shape_and_seeds_differ(name):
    np.testing.assert_array_equal(toy(name, 3).vertices, toy(name, 3).vertices)
    assert len({round(toy(name, seed).areas().sum(), 6) for seed in range(8)}) == 8


def test_the_toy_set_can_be_learned_but_is_not_trivial():
    _, labels, splits, shapes = zip(*toy_set(), strict=True)
    pixels, labels = np.array([panoramas(shape, 16, 32).ravel() for shape in shapes]), np.array(labels)
    train = np.array(splits) == "train"
    accuracy = KNeighborsClassifier(1).fit(pixels[train], labels[train]).score(pixels[~train], labels[~train])
    assert len(set(labels)) == 10
    assert 0.7 < accuracy < 0.97
