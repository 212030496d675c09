"""STL, PLY and glTF, through trimesh, with its merging and reordering of vertices turned off."""

import io
import re
from pathlib import Path

import numpy as np
import trimesh

from shapecore.reading.polygons import triangulate
from shapecore.shape import ShapeError


def read_stl(path: Path) -> tuple[np.ndarray, np.ndarray]:
    """STL has no list of vertices, so they are the triangles' corners, in order."""
    data = path.read_bytes()
    promised = int.from_bytes(data[80:84], "little")
    if len(data) >= 84 + 50 * promised and promised:  # text there would promise gigabytes
        data = data[: 84 + 50 * promised]
    elif not re.search(rb"endsolid[^\r\n]*\s*\Z", data[-4096:], re.IGNORECASE):
        raise ShapeError("the file is cut short, or is not an STL file")
    return _joined(trimesh.load_scene(io.BytesIO(data), "stl", process=False))


def read_ply(path: Path) -> tuple[np.ndarray, np.ndarray]:
    with path.open("rb") as file:
        loaded = trimesh.exchange.ply.load_ply(file, fix_texture=False, skip_materials=True)
    vertices = np.asarray(loaded.get("vertices", np.empty((0, 3))), np.float64)
    elements = loaded["metadata"]["_ply_raw"]
    polygons = _ply_polygons(elements.get("face", {}).get("data", {}))
    for name, found in (("vertex", len(vertices)), ("face", len(polygons))):
        if found != (promised := elements.get(name, {}).get("length", 0)):
            raise ShapeError(f"the file is cut short: its header gives a {name} count of {promised:,}, not {found:,}")
    if not len(polygons):
        return vertices, np.empty((0, 3), np.int64)
    ragged = polygons.dtype == object
    sides = np.array([len(each) for each in polygons]) if ragged else np.full(len(polygons), polygons.shape[1])
    if (sides < 3).any():
        raise ShapeError("a face has fewer than three vertices; is the file cut short?")
    indices = np.concatenate(list(polygons)) if ragged else polygons.ravel()
    return vertices, triangulate(vertices, indices, np.cumsum(sides) - sides, sides)


def _ply_polygons(faces: np.ndarray | dict[str, np.ndarray]) -> np.ndarray:
    """The faces' own lists of vertices: trimesh's triangles are fans, which spill out of concave polygons."""
    names = list(faces) if isinstance(faces, dict) else faces.dtype.names or ()
    name = next((name for name in names if name.startswith("vertex_ind")), None)
    if name is None:
        return np.empty((0, 3))
    return faces[name]["f1"] if faces[name].dtype.names else np.asarray(faces[name])


def read_gltf(path: Path) -> tuple[np.ndarray, np.ndarray]:
    return _joined(trimesh.load_scene(path, path.suffix[1:].lower(), process=False, skip_materials=True))


def _joined(scene: trimesh.Scene) -> tuple[np.ndarray, np.ndarray]:
    """Every part, moved to its place in the scene."""
    vertices, faces, count = [np.empty((0, 3))], [np.empty((0, 3), np.int64)], 0
    placed = [scene.graph[node] for node in scene.graph.nodes_geometry]
    order = {name: place for place, name in enumerate(scene.geometry)}  # the file's; the graph's is not
    for transform, name in sorted(placed, key=lambda each: (order[each[1]], each[0].tolist())):
        part = scene.geometry[name]
        if isinstance(part, trimesh.Trimesh):
            faces.append(part.faces + count)
        elif not isinstance(part, trimesh.PointCloud):
            continue  # lines have no surface
        vertices.append(part.vertices @ transform[:3, :3].T + transform[:3, 3])
        count += len(part.vertices)
    return np.concatenate(vertices), np.concatenate(faces)
