import io
import re
import warnings

import numpy as np
import pytest
import trimesh
from helpers import obj_text, off_text, rows, seeded, seeds, write
from hypothesis import given, strategies
from pypcd4 import Encoding, PointCloud

from shapecore import Shape, ShapeError, cloud_views, load, panoramas
from shapecore.reading.scanner import scan
from shapecore.toys import toy

CHAIR = Shape(toy("chair", 2).vertices.round(4), toy("chair", 2).faces)
OFF, OBJ = off_text(CHAIR), obj_text(CHAIR)
N, M = len(CHAIR.vertices), len(CHAIR.faces)
POINTS = CHAIR.sample(50).vertices.round(3)
XYZ = rows(POINTS)
MESH = trimesh.Trimesh(CHAIR.vertices, CHAIR.faces, process=False)


def npy(array):
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


def pcd(encoding):
    PointCloud.from_xyz_points(POINTS).save(file := io.BytesIO(), encoding)
    return file.getvalue()


MESHES = {
    "clean.off": OFF,
    "WINDOWS.OFF": "\ufeff" + OFF.replace("\n", "\r\n"),
    "old-mac.off": OFF.replace("\n", "\r"),
    "glued.off": OFF.replace("OFF\n", "OFF"),
    "no-keyword.off": OFF.removeprefix("OFF\n"),
    "comments.off": "# chair\n\n" + OFF.replace("\n", " # note\n\n").lower(),
    "decimal-commas.off": OFF.replace(".", ","),
    "colours.off": "C" + OFF[: OFF.index(" 0\n") + 3] + OFF[OFF.index(" 0\n") + 3 :].replace("\n", " 9 8 7 255\n"),
    "clean.obj": OBJ,
    "latin1.obj": ("# modèle\nmtllib gone.mtl\n" + OBJ.replace("\nf", "\nusemtl é\ng part\nf")).encode("latin1"),
    "textured.obj": "vt 0 0\nvn 0 0 1\n" + rows(CHAIR.vertices, "v ") + rows(CHAIR.faces + 1, "f ", "/1/1 "),
    "backwards.obj": rows(CHAIR.vertices, "v ") + rows(CHAIR.faces - N, "f "),
    "continued.obj": rows(CHAIR.vertices, " v\t") + rows(CHAIR.faces + 1, "f ", " \\\n").replace("\n", "\r\n"),
    "binary.ply": MESH.export(file_type="ply"),
    "ascii.ply": MESH.export(file_type="ply", encoding="ascii"),
}
CLOUDS = {
    "clean.xyz": XYZ,
    "count-first.xyz": "50\n" + XYZ,
    "colours.txt": XYZ.replace("\n", " 200 120 40\n").replace(" ", "\t"),
    "header.csv": "\ufeffScan of 3 May\n\nX,Y,Z,Intensity\r\n"
    + XYZ.replace(" ", ",").replace("\n", ",0.5\r\n")
    + ",,,\r\n",
    "pasted.txt": "```csv\n" + XYZ.replace("-", "−") + "```\n",
    "spaced.csv": XYZ.replace(" ", ", "),
    "european.csv": "x;y;z\n" + XYZ.replace(" ", ";").replace(".", ","),
    "quoted-commas.csv": re.sub(r"(\S+)", r'"\1"', XYZ).replace(" ", ",").replace(".", ","),
    "reordered.csv": "name,z (m),y (m),x (m)\n" + rows(POINTS[:, ::-1], "p,", ","),
    "data-frame.csv": ",0,1,2\n" + "".join(f"{k},{line}\n" for k, line in enumerate(XYZ.replace(" ", ",").split())),
    "numbered.txt": "# scan 1 2 3\n" + "".join(f"{k + 1} {line} # ok\n" for k, line in enumerate(XYZ.splitlines())),
    "cloudcompare.txt": "//X Y Z\n" + XYZ,
    "normals.npy": npy(np.hstack([POINTS, POINTS])),
    "no-faces.off": "OFF\n50 0 0\n" + XYZ,
    "no-faces.obj": rows(POINTS, "v "),
    "cloud.ply": trimesh.PointCloud(POINTS).export(file_type="ply"),
    "ascii.pcd": pcd(Encoding.ASCII),
    "compressed.pcd": pcd(Encoding.BINARY_COMPRESSED),
}
BROKEN = {
    "empty.off": ("", "empty"),
    "short.off": (OFF[: len(OFF) // 2], "cut short"),
    "last-face.off": (OFF.rsplit(" ", 1)[0], "fewer vertices"),
    "long.off": (OFF + "3 0 1 2\n", "too long"),
    "boastful.off": ("OFF\n999999999999 1 0\n0 0 0\n", "cut short"),
    "index.off": (OFF.rsplit(" ", 1)[0] + f" {N}\n", f"vertex {N}"),
    "fraction.off": (OFF.rstrip() + ".5\n", "not whole"),
    "word.off": (OFF.replace("\n3 ", "\nthree ", 1), f"line {N + 3} has 'three'"),
    "page.obj": ("<!DOCTYPE html>\n<html>Not found</html>\n", "not an OBJ"),
    "zero.obj": (OBJ + "f 0 1 2\n", "vertex -1"),
    "word.obj": ("# one\nv 1 2 x\n", "line 2 has 'x'"),
    "short.stl": (MESH.export(file_type="stl")[:-20], "cut short"),
    "short-ascii.stl": (MESH.export(file_type="stl_ascii")[:-200], "cut short"),
    "short.ply": (MESHES["binary.ply"][:-20], "not a readable PLY"),
    "short-ascii.ply": (MESHES["ascii.ply"].rsplit(b"\n", 4)[0], "cut short"),
    "short.glb": (MESH.export(file_type="glb")[:-40], "not a readable GLB"),
    "short.npy": (npy(POINTS)[:-8], "not a readable NPY"),
    "pickle.npy": (npy(POINTS.astype(object)), "not a readable NPY"),
    "transposed.npy": (npy(POINTS.T), "transposed"),
    "one.xyz": ("1 2 3\n", "this has 1"),
    "short.xyz": (XYZ + "1 2", "point 51"),
    "bad-first-row.csv": ("x,y,z\nn/a,1,2\n" + XYZ.replace(" ", ","), "'n/a'"),
    "bad-cell.txt": (XYZ + "#N/A 1 2\n", "'#N/A'"),
    "flat.xyz": (rows(POINTS[:, :2]), "point 1 has fewer"),
    "ambiguous.csv": (XYZ.replace(" ", ",").replace(".", ","), "decimal marks"),
    "shape.docx": ("text", "unknown kind"),
}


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


@pytest.mark.parametrize(
    "content",
    [MESH.export(file_type="stl_ascii"), MESH.export(file_type="stl"), b"solid" + MESH.export(file_type="stl")[5:]],
    ids=["ascii", "binary", "binary that starts with solid"],
)
def test_stl_gives_the_corners_in_order(tmp_path, content):
    shape = load(write(tmp_path / "chair.stl", content))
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


@pytest.mark.parametrize("suffix", ["off", "obj", "ply"])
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


@pytest.mark.parametrize("name", ["colours.off", "textured.obj", "header.csv", "ascii.ply"])
@seeded
@given(seed=seeds)
def test_a_damaged_file_gives_a_shape_error_or_finite_images(tmp_path_factory, name, seed):
    content = (MESHES | CLOUDS)[name]
    data, random = bytearray(content if isinstance(content, bytes) else content.encode()), np.random.default_rng(seed)
    for place in random.integers(len(data), size=random.integers(1, 4)):
        data[place] = random.choice(list(b"0199e-. \n#\xff"))
    try:
        with warnings.catch_warnings(action="ignore"):
            shape = load(write(tmp_path_factory.getbasetemp() / name, bytes(data)))
    except ShapeError as error:
        assert name in str(error)
    else:
        assert np.isfinite(panoramas(shape, 8, 16)).all() and np.isfinite(cloud_views(shape, 8)).all()
