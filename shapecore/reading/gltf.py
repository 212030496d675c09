"""glTF, through trimesh, with its merging and reordering of vertices turned off."""

import json
import re
from pathlib import Path
from typing import Any

import numpy as np
import trimesh

from shapecore.shape import ShapeError, check_counts, check_indices

TRIANGLE_FAN = 6


def read_gltf(path: Path) -> tuple[np.ndarray, np.ndarray]:
    """Every part, moved to its place in the scene."""
    _check(_header(path))
    scene = trimesh.load_scene(path, path.suffix[1:].lower(), process=False, skip_materials=True)
    order = {name: place for place, name in enumerate(scene.geometry)}  # the file's; the graph's is not
    placed = sorted(
        (scene.graph[node] for node in scene.graph.nodes_geometry), key=lambda each: (order[each[1]], each[0].tolist())
    )
    parts = [(transform, scene.geometry[name]) for transform, name in placed]
    parts = [each for each in parts if isinstance(each[1], trimesh.Trimesh | trimesh.PointCloud)]  # and no lines
    check_counts(  # a small file can place a part many times
        vertices=sum(len(part.vertices) for _, part in parts),
        faces=sum(len(getattr(part, "faces", ())) for _, part in parts),
    )
    vertices, faces, count = [np.empty((0, 3))], [np.empty((0, 3), np.int64)], 0
    for transform, part in parts:
        if isinstance(part, trimesh.Trimesh):
            check_indices(part.faces, len(part.vertices))
            faces.append(part.faces + count)
        vertices.append(part.vertices @ transform[:3, :3].T + transform[:3, 3])
        count += len(part.vertices)
    return np.concatenate(vertices), np.concatenate(faces)


def _header(path: Path) -> dict[str, Any]:
    with path.open("rb") as file:
        if path.suffix.lower() == ".gltf":
            return json.load(file)
        start = file.read(20)
        if not start.startswith(b"glTF") or int.from_bytes(start[8:12], "little") > path.stat().st_size:
            raise ShapeError("the file is cut short, or is not a GLB file")
        return json.loads(file.read(min(int.from_bytes(start[12:16], "little"), path.stat().st_size)))


def _check(header: dict[str, Any]) -> None:
    """Refuse what trimesh would leave out, misplace or fill with zeros."""
    for name in header.get("extensionsUsed", []):
        if re.search("draco|meshopt|instancing", name):
            raise ShapeError(f"it uses the extension {name}; export it without that")
    accessors = header.get("accessors", [])
    stored = max((each["count"] for each in accessors if "bufferView" in each), default=0)
    if any(each["count"] > stored for each in accessors):
        raise ShapeError("its header gives more elements than it stores")
    for part in (part for mesh in header.get("meshes", []) for part in mesh["primitives"]):
        positions = accessors[part["attributes"]["POSITION"]]
        if part.get("mode") == TRIANGLE_FAN:
            raise ShapeError("it has triangle fans; export it with plain triangles")
        if "sparse" in positions or positions.get("normalized") or "bufferView" not in positions:
            raise ShapeError("its vertices are sparse or quantized; export it without compression")
