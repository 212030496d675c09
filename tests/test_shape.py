import subprocess
import sys

import numpy as np
import pytest
import trimesh
from helpers import seeded, seeds, soup
from hypothesis import given
from scipy.spatial.transform import Rotation

from shapecore import Shape, ShapeError
from shapecore.shape import rodrigues
from shapecore.toys.parts import box


@seeded
@given(seeds)
def test_rodrigues_agrees_with_scipy(seed):
    random = np.random.default_rng(seed)
    axis, degrees = random.normal(size=3), random.uniform(-400, 400)
    expected = Rotation.from_rotvec(axis / np.linalg.norm(axis) * degrees, degrees=True).as_matrix()
    np.testing.assert_allclose(rodrigues(axis, degrees), expected, atol=1e-12)


@seeded
@given(seeds)
def test_areas_and_centre_agree_with_trimesh(seed):
    shape = soup(seed)
    mesh = trimesh.Trimesh(shape.vertices, shape.faces, process=False)
    np.testing.assert_allclose(shape.areas(), mesh.area_faces)
    np.testing.assert_allclose(shape.extent(), [mesh.centroid, *mesh.bounds], atol=1e-12)


def test_normalized_is_centred_and_touches_the_unit_cube():
    vertices = box((10, 14), (-3, -1), (0, 1)).normalized().vertices
    np.testing.assert_allclose([vertices.min(axis=0), vertices.max(axis=0)], [[-1, -0.5, -0.25], [1, 0.5, 0.25]])


def test_samples_follow_area():
    points = box((0, 1), (0, 2), (0, 3)).sample(20_000).vertices
    on_faces = [np.mean(np.isclose(points[:, k], 0) | np.isclose(points[:, k], k + 1)) for k in range(3)]
    np.testing.assert_allclose(on_faces, np.array([6, 3, 2]) / 11, atol=0.015)


@pytest.mark.parametrize(
    ("vertices", "faces", "cause"),
    [
        (np.eye(3)[:, :2], None, r"\(n, 3\)"),
        (np.eye(3) * np.nan, None, "not a number"),
        (np.ones((5, 3)), None, "one point"),
        (np.eye(3), [[0, 1, 3]], "vertex 3"),
        (np.eye(3), [[0, 1, -1]], "vertex -1"),
        (np.eye(3), [[0, 1, 1.5]], "integers"),
    ],
)
def test_bad_arrays_are_refused(vertices, faces, cause):
    with pytest.raises(ShapeError, match=cause):
        Shape(vertices, faces)


def test_a_shape_cannot_be_changed_after_its_checks():
    faces = np.array([[0, 1, 2]])
    shape = Shape(np.eye(3), faces)
    faces[0, 0] = 99
    assert shape.faces.max() == 2
    with pytest.raises(ValueError, match="read-only"):
        shape.faces[0, 0] = 99


def test_projecting_and_help_do_not_import_torch():
    code = (
        "import sys, shapecore, shapecore.cli, shapecore.toys; chair = shapecore.toys.toy('chair');"
        "shapecore.panoramas(chair); shapecore.cloud_views(chair);"
        "shapecore.cli.app(['--help'], standalone_mode=False);"
        "assert 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True, capture_output=True)
