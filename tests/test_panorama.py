import numpy as np
import pytest
from helpers import seeded, seeds, soup
from hypothesis import given, strategies

from shapecore import Shape, ShapeError, panoramas
from shapecore.projection.literal import cast_rays
from shapecore.toys import OBJECTS, toy
from shapecore.toys.parts import cone, cube, cylinder, sphere, torus

ANGLES = 2 * np.pi * (np.arange(160) + 0.5) / 160
HEIGHTS = 1 - (np.arange(65)[:, None] + 0.5) * 2 / 65
EVERYWHERE = np.ones((65, 160))


def raw(shape, *grid, **settings):
    return panoramas(shape, *grid, standardize=False, **settings)


@seeded
@given(seeds, strategies.sampled_from(["max", "min", "mean"]), strategies.integers(1, 7), strategies.integers(1, 19))
def test_slicing_equals_casting_rays(seed, depth, rows, columns):
    shape = soup(seed)
    expected = [cast_rays(shape, axis, rows, columns, depth) for axis in range(3)]
    np.testing.assert_allclose(raw(shape, rows, columns, depth=depth), expected, atol=1e-4)


@pytest.mark.parametrize("name", ["chair", "bathtub", "airplane"])
def test_slicing_equals_casting_rays_on_connected_meshes(name):
    shape = toy(name).rotated((1, 2, 3), 17)
    expected = [cast_rays(shape, axis, 6, 14, "mean") for axis in range(3)]
    np.testing.assert_allclose(raw(shape, 6, 14, depth="mean"), expected, rtol=1e-4)


def test_analytic_solids():
    square = EVERYWHERE / np.maximum(abs(np.cos(ANGLES)), abs(np.sin(ANGLES)))
    np.testing.assert_allclose(raw(cube()), [square] * 3, rtol=1e-6)
    np.testing.assert_allclose(raw(cylinder(720))[2], EVERYWHERE, atol=2e-5)
    np.testing.assert_allclose(raw(cone(720))[2], EVERYWHERE * (1 - HEIGHTS) / 2, atol=2e-5)
    np.testing.assert_allclose(raw(sphere(400)), [EVERYWHERE * np.sqrt(1 - HEIGHTS**2)] * 3, atol=1e-3)


@pytest.mark.parametrize(("depth", "side"), [("max", 1), ("min", -1), ("mean", 0)])
def test_depth_rules_on_a_torus(depth, side):
    expected = EVERYWHERE * (1 + side * 0.4 * np.sqrt(1 - HEIGHTS**2))
    np.testing.assert_allclose(raw(torus(400), depth=depth)[2], expected, atol=1e-3)


def test_a_turn_about_the_axis_shifts_the_columns():
    chair = toy("chair")
    np.testing.assert_allclose(raw(chair.rotated((0, 0, 1), 45))[2], np.roll(raw(chair)[2], 20, axis=1), atol=1e-6)


@seeded
@given(seeds, strategies.sampled_from([*OBJECTS, "cube", "torus"]))
def test_place_units_order_and_winding_do_not_matter(seed, name):
    shape, random = toy(name, seed), np.random.default_rng(seed)
    order = random.permutation(len(shape.vertices))
    vertices = (shape.vertices[order] + random.normal(size=3) * 100) * 10 ** random.uniform(-6, 11)
    faces = random.permuted(random.permutation(order.argsort()[shape.faces]), axis=1)
    unused = vertices[:1] * 50
    np.testing.assert_allclose(panoramas(Shape(np.vstack([vertices, unused]), faces)), panoramas(shape), atol=1e-4)


def test_each_panorama_is_standardized_alone():
    images = panoramas(toy("sofa"))
    assert images.shape == (3, 65, 160) and images.dtype == np.float32
    np.testing.assert_allclose([images.mean(axis=(1, 2)), images.std(axis=(1, 2))], [[0] * 3, [1] * 3], atol=1e-5)


def test_a_sheet_is_seen_edge_on_from_every_axis():
    door = Shape([[0, 0.3, 0], [1, 0.3, 0], [1, 0.3, 2], [0, 0.3, 2]], [[0, 1, 2], [0, 2, 3]])
    assert not panoramas(door).any()
    assert not panoramas(door.rotated((0, 0, 1), 90)).any()


@pytest.mark.parametrize("points", [2_000, 20_000, 200_000])
def test_a_cloud_approaches_its_mesh_as_its_gaps_close(points):
    shape = toy("sofa")
    ball = np.sqrt(shape.areas().sum() / points)  # twice the mean gap between random points on a surface
    assert np.mean(abs(raw(shape.sample(points)) - raw(shape))) < 2 * ball


def test_a_sparse_cloud_leaves_few_holes():
    image = raw(sphere().sample(1024))[2]
    assert np.mean(image == 0) < 0.07
    assert np.median(abs(image - np.sqrt(1 - HEIGHTS**2))) < 0.05


@pytest.mark.parametrize("settings", [{"rows": 0}, {"columns": 10**6}, {"rows": 6.5}, {"depth": "median"}])
def test_bad_settings_are_refused(settings):
    with pytest.raises(ValueError, match=next(iter(settings))):
        panoramas(cube(), **settings)


def test_a_mesh_with_no_area_is_refused():
    with pytest.raises(ShapeError, match="area"):
        panoramas(Shape(np.eye(3), [[0, 1, 1]]))
