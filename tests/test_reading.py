import numpy as np
import pytest
import trimesh
from fuzz import SEEDS, damaged, survives
from helpers import rows, seeded, write
from hypothesis import given, strategies
from samples import BROKEN, CHAIR, CLOUDS, MESHES, POINTS, STL, XYZ, binary_ply

from shapecore import ShapeError, load
from shapecore.reading.scanner import scan


@pytest.mark.parametrize("name", MESHES)
def test_meshes_keep_their_vertices_and_faces_in_order(tmp_path, name):
    shape = load(write(tmp_path / name, MESHES[name]))
    np.testing.assert_allclose(shape.vertices, CHAIR.vertices, rtol=0, atol=1e-7 if name.endswith("ply") else 0)
    np.testing.assert_array_equal(shape.faces, CHAIR.faces)


@pytest.mark.parametrize("name", CLOUDS)
def test_clouds_keep_their_points(tmp_path, name):
    shape = load(write(tmp_path / name, CLOUDS[name]))
    np.testing.assert_allclose(shape.vertices, POINTS, atol=1e-6)
    assert shape.faces.shape == (0, 3)


@pytest.mark.parametrize("name", BROKEN)
def test_a_broken_file_is_named_with_its_cause(tmp_path, name):
    content, cause = BROKEN[name]
    with pytest.raises(ShapeError, match=f"{name}: .*{cause}"):
        load(write(tmp_path / name, content))


def test_a_missing_file_is_a_shape_error(tmp_path):
    with pytest.raises(ShapeError, match=r"gone\.off"):
        load(tmp_path / "gone.off")


@pytest.mark.parametrize("name", STL)
def test_stl_gives_the_corners_in_order(tmp_path, name):
    shape = load(write(tmp_path / name, STL[name]))
    np.testing.assert_allclose(shape.vertices, CHAIR.vertices[CHAIR.faces].reshape(-1, 3), atol=1e-6)


@pytest.mark.parametrize("suffix", ["glb", "gltf"])
def test_gltf_parts_are_placed_and_stood_upright(tmp_path, suffix):
    x, y, z = CHAIR.vertices.T
    scene = trimesh.Scene()
    lying = trimesh.Trimesh(np.stack([x - 5, z, -y], axis=1), CHAIR.faces, process=False)
    scene.add_geometry(lying, transform=trimesh.transformations.translation_matrix([5, 0, 0]))
    scene.export(tmp_path / f"chair.{suffix}")
    np.testing.assert_allclose(load(tmp_path / f"chair.{suffix}").vertices, CHAIR.vertices, atol=1e-6)


@pytest.mark.parametrize("up", "xyz")
def test_up_is_a_turn_and_not_a_mirroring(tmp_path, up):
    axes = load(write(tmp_path / "axes.xyz", rows(np.eye(3))), up=up).vertices
    assert axes["xyz".index(up)].tolist() == [0, 0, 1]
    assert np.linalg.det(axes) == pytest.approx(1)


@pytest.mark.parametrize("suffix", ["off", "obj", "ply", "binary.ply"])
@pytest.mark.parametrize("start", range(6))
def test_a_concave_polygon_keeps_its_area(tmp_path, suffix, start):
    ell = np.roll([[0, 0, 0], [2, 0, 0], [2, 1, 0], [1, 1, 0], [1, 2, 0], [0, 2, 0]], start, axis=0)
    body = rows(ell) + "6 0 1 2 3 4 5\n3 0 0 0\n"
    header = (
        "".join(f"property float {name}\n" for name in "xyz")
        + "element face 2\nproperty list uchar int vertex_indices\n"
    )
    texts = {
        "off": "OFF 6 2 0\n" + body,
        "obj": rows(ell, "v ") + "f 1 2 3 4 5 6\n",
        "ply": f"ply\nformat ascii 1.0\nelement vertex 6\n{header}end_header\n{body}",
        "binary.ply": binary_ply(ell, [[0, 0, 0], range(6)]),
    }
    assert load(write(tmp_path / f"ell.{suffix}", texts[suffix])).areas().sum() == pytest.approx(3)


def test_missed_returns_are_counted(tmp_path):
    with pytest.warns(UserWarning, match="left out 2 points"):
        shape = load(write(tmp_path / "scan.xyz", "nan nan nan\n" + XYZ + "NaN 1 2\n"))
    np.testing.assert_allclose(shape.vertices, POINTS)


@seeded
@given(strategies.lists(strategies.floats(1e-40, 1e40) | strategies.floats(-1e6, -1e-6), min_size=1))
def test_the_scanner_agrees_with_python(numbers):
    words = [form.format(each) for each in numbers for form in ("{!r}", "{:+.25E}", "{:f}")]
    np.testing.assert_allclose(scan(" ".join(words).encode())[0], list(map(float, words)), rtol=1e-15)


def test_the_scanner_knows_what_is_not_finite():
    np.testing.assert_array_equal(scan(b"1 NaN -nan(ind)\n-Inf inf")[0], [1, np.nan, np.nan, -np.inf, np.inf])
    for word in (b"nano", b"na", b"1nan", b"--inf"):
        with pytest.raises(ShapeError, match="where a number should be"):
            scan(word)


@pytest.mark.parametrize("name", SEEDS)
def test_a_damaged_file_gives_a_shape_error_or_finite_images(tmp_path, name):
    random = np.random.default_rng(0)
    for _ in range(10):
        assert survives(write(tmp_path / name, damaged(SEEDS[name], random))) in ("read", "refused")
