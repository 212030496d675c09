import numpy as np
import pytest
from helpers import seeded, seeds, soup
from hypothesis import given, strategies

from shapecore import Shape, cloud_views
from shapecore.projection.cloud import CAMERAS, COLOURS, FRAMES, PALETTE, on_screen, points_between
from shapecore.projection.literal import draw_points, interpolate
from shapecore.toys import toy


def test_the_papers_example_of_1107_vertices():
    assert len(interpolate(soup(0, 369)).vertices) == 565_167


def test_interpolated_points_are_evenly_spaced_in_file_order():
    cloud = interpolate(Shape([[0, 0, 0], [3, 0, 0], [3, 6, 0]], [[2, 0, 1]]), between=2)
    np.testing.assert_allclose(cloud.vertices[:, :2], [[0, 0], [1, 0], [2, 0], [3, 0], [3, 2], [3, 4], [3, 6]])


@pytest.mark.parametrize(("vertices", "faces", "between"), [(127_999, 1, 510), (128_000, 1, 0), (100, 0, 0)])
def test_large_meshes_and_clouds_are_not_interpolated(vertices, faces, between):
    shape = Shape(np.random.default_rng(0).random((vertices, 3)), [[0, 1, 2]] * faces)
    assert points_between(shape) == between


@seeded
@given(
    seeds,
    strategies.sampled_from([0, 1, 7, 510]),
    strategies.fixed_dictionaries(
        {
            "size": strategies.integers(1, 40),
            "camera": strategies.sampled_from(list(CAMERAS)),
            "frame": strategies.sampled_from(FRAMES),
            "colour": strategies.sampled_from(COLOURS),
            "oversample": strategies.integers(1, 4),
        }
    ),
)
def test_jumping_between_pixels_equals_drawing_every_point(seed, between, settings):
    shape = soup(seed)
    expected = draw_points(interpolate(shape, between), **settings)
    np.testing.assert_allclose(cloud_views(shape, between=between, **settings), expected, atol=1e-6)


@pytest.mark.parametrize("name", ["cube", "chair", "car"])
def test_the_default_input_equals_the_literal_one(name):
    images = cloud_views(toy(name))
    assert images.shape == (12, 32, 32) and images.dtype == np.float32
    np.testing.assert_allclose(images, draw_points(interpolate(toy(name))), atol=1e-6)


def test_the_oblique_camera_is_matlabs():
    rows, columns, distances, _ = on_screen(np.eye(3), 2, "oblique", "cube", "plain")
    azimuth, elevation = np.radians([-37.5, 30])
    eye = [np.sin(azimuth) * np.cos(elevation), -np.cos(azimuth) * np.cos(elevation), np.sin(elevation)]
    np.testing.assert_allclose(-distances, eye)
    assert columns[0] > 1 > columns[1] and rows.argmin() == 2  # x runs right, y left and z up


def test_the_nearest_point_hides_the_others():
    points = Shape([[1, 1, 1], [1, 1, -1], [-1, -1, -1]])
    top = cloud_views(points, 2, camera="top", frame="cube", colour="height", oversample=1)[:3].transpose(1, 2, 0)
    np.testing.assert_allclose(top, [[[0, 0, 0], PALETTE[-1]], [PALETTE[0], [0, 0, 0]]], atol=1e-6)


def test_a_quarter_turn_about_x_moves_the_pictures_along():
    car = toy("car")
    np.testing.assert_allclose(
        cloud_views(car.rotated((1, 0, 0), 90)), np.roll(cloud_views(car), -3, axis=0), atol=1e-5
    )


def test_vertex_order_matters_but_place_and_units_do_not():
    chair = toy("chair")
    order = np.random.default_rng(0).permutation(len(chair.vertices))
    assert (
        abs(cloud_views(Shape(chair.vertices[order], order.argsort()[chair.faces])) - cloud_views(chair)).mean() > 0.02
    )
    np.testing.assert_allclose(
        cloud_views(Shape(chair.vertices * 1e3 + 77, chair.faces)), cloud_views(chair), atol=1e-5
    )
