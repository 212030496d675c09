"""The parts of `compact`: its points, panoramas, poses, schedule and calibration."""

import numpy as np
import pytest
import torch
from helpers import seeded, seeds
from hypothesis import given
from scipy.spatial.transform import Rotation
from scipy.special import softmax
from sklearn.calibration import calibration_curve

from shapecore import Shape
from shapecore.calibration import best_temperature, calibrate, threshold
from shapecore.networks.compact import HEADINGS, TIPS, Compact, point_panoramas, shaken
from shapecore.projection.surface import squaring_turn, surface_points
from shapecore.schedule import OneCycle
from shapecore.scoring import calibration
from shapecore.toys import toy
from shapecore.training import Split


def test_the_panoramas_are_those_of_a_plain_loop():
    given = np.random.default_rng(0).normal(size=(200, 3)) * [1, 2, 0.5] + 7
    points = (given - given.mean(0)) / np.linalg.norm(given - given.mean(0), axis=1).max()
    expected = np.zeros((3, 8, 8, 8))
    for axis in range(3):
        heights, a, b = np.roll(points, -axis, axis=1).T
        for height, around in zip(heights, a + 1j * b, strict=True):
            row = min(int(8 * (heights.max() - height) / np.ptp(heights)), 7)
            cell = expected[axis, :, row, int(np.angle(around, deg=True) % 360 // 45)]
            cell[:2] = np.maximum(cell[:2], [abs(around), 1 - abs(around)])
            cell[2 + min(int(6 * abs(around) / np.hypot(a, b).max()), 5)] += 1000 / 200
    np.testing.assert_allclose(point_panoramas(torch.tensor(given)[None], 8)[0], np.log1p(expected), atol=1e-9)


@pytest.mark.parametrize("points", [[[0, 0, 0]] * 3, [[0, 0, 0], [1, 0, 0]], [[0, 0, 0], [1, 0, 0], [0, 1, 0]]])
def test_flat_shapes_give_finite_panoramas(points):
    assert point_panoramas(torch.tensor([points]).float()).isfinite().all()


def test_tips_and_headings_make_each_pose_of_a_cube_once():
    ours = [tuple((heading @ tip).int().flatten().tolist()) for heading in HEADINGS for tip in TIPS]
    group = Rotation.create_group("O").as_matrix().round().astype(int)
    assert sorted(ours) == sorted(tuple(each.ravel()) for each in group)


def test_a_shape_keeps_its_first_label_only_while_it_stands_upright():
    torch.manual_seed(0)
    points, labels = shaken(torch.eye(3).expand(600, 4, 3, 3), torch.full((600,), 2), classes=5)
    upright = (points[:, 0, 2, :2] == 0).all(1) & (points[:, 0, 2, 2] > 0)
    assert labels.tolist() == torch.where(upright, 2, 7).tolist()
    assert 0.6 < upright.float().mean() < 0.74


@pytest.mark.parametrize("count", [5, 1024, 9000])
def test_a_cloud_gives_its_own_points_in_any_units(count):
    cloud = toy("chair").sample(count)
    points = surface_points(cloud)
    assert len(np.unique(points.reshape(-1, 3), axis=0)) == min(count, 4096)
    np.testing.assert_allclose(surface_points(Shape(cloud.vertices * 1e-3 + 1e4)), points, atol=1e-5)


@seeded
@given(seeds)
def test_squaring_undoes_any_turn_of_a_box(seed):
    turn = Rotation.random(random_state=seed).as_matrix()
    box = Shape(toy("cube").vertices * [1, 2, 3] @ turn.T, toy("cube").faces)
    for shape, degrees in ((box, 0.1), (box.sample(1024), 3)):
        both = squaring_turn(shape) @ turn
        assert np.abs(both).max(axis=1).min() > np.cos(np.radians(degrees))
        assert np.linalg.det(both) == pytest.approx(1)


def test_a_shapes_vote_does_not_depend_on_its_batch():
    torch.manual_seed(0)
    network, poses = Compact(3, size=8, width=4).eval(), TIPS.expand(8, 6, 3, 3)
    points = torch.tensor(np.array([surface_points(toy("desk", k), 64) for k in range(8)]))
    together, alone = network.vote(points, poses), network.vote(points[7:], poses[7:])
    torch.testing.assert_close({name: value[7:] for name, value in together.items()}, alone, atol=1e-4, rtol=0)


@pytest.mark.parametrize(("count", "draws"), [(20, 1), (64, 1), (128, 2), (5000, 4)])
def test_a_network_is_shown_no_more_points_than_it_learned_from(count, draws):
    points = np.array([surface_points(toy("desk", k).sample(count), 64) for k in range(4)])
    network, split = Compact(2, size=8, width=4), Split(points, np.arange(4), np.arange(4) % 2)
    calibrate(network, split, split)
    assert network.draws == draws


def test_one_cycle_rises_falls_and_keeps_the_last_epoch():
    schedule = OneCycle(epochs=2, warm_up=0.2, least_shapes=500)
    assert [schedule.rate_factor(0, at) for at in (0, 0.1, 0.2, 0.6, 1)] == pytest.approx([0, 0.5, 1, 0.5, 0])
    history = [{"validation_accuracy": 0.9}, {"validation_accuracy": 0.1}]
    assert (schedule.kept_epoch(history), schedule.next_stage(history)) == (history[1], None)
    assert [schedule.passes(shapes) for shapes in (60, 500, 9000)] == [9, 1, 1]


def test_the_temperature_that_made_the_labels_is_found():
    random = np.random.default_rng(0)
    scores = 4 * random.normal(size=(5000, 5))
    labels = random.multinomial(1, softmax(scores / 2, axis=1)).argmax(1)
    assert best_temperature(scores, labels) == pytest.approx(2, rel=0.06)
    assert softmax(np.eye(3) / best_temperature(np.eye(3), np.arange(3)), axis=1).max() < 0.9  # three prove little


def test_the_threshold_spares_most_known_shapes():
    assert threshold(np.linspace(0, 1, 101)) == pytest.approx(0.05)
    assert threshold(np.array([0.9, 0.95, 0.97])) < 0.9


def test_calibration_agrees_with_scikit_learn():
    random = np.random.default_rng(0)
    confidence = random.uniform(0.3, 1, 500)
    right = random.random(500) < confidence**2
    found, (accuracy, said) = calibration(confidence, right), calibration_curve(right, confidence, n_bins=10)
    np.testing.assert_allclose([found["accuracy"], found["confidence"]], [accuracy, said])
    assert found["error"] == pytest.approx(confidence.mean() - right.mean())  # every bin is too confident
