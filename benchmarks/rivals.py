"""The strongest other ways that we know to do the library's work."""

import numpy as np
import trimesh
from embreex import mesh_construction, rtcore_scene
from scipy.spatial.distance import cdist
from sklearn.metrics import average_precision_score

from shapecore import Shape


def as_trimesh(shape: Shape) -> trimesh.Trimesh:
    return trimesh.Trimesh(shape.vertices, shape.faces, process=False)


def agreement(ours: np.ndarray, theirs: np.ndarray) -> float:
    """The share of outputs that are within a thousandth of the largest."""
    return float(np.mean(np.abs(ours - theirs) <= 1e-3 * np.abs(theirs).max()))


def embree_panoramas(mesh: trimesh.Trimesh, rows: int = 65, columns: int = 160) -> np.ndarray:
    """Rays from outside toward the axis, so that the first hit is the farthest from it."""
    centre, (low, high) = mesh.centroid, mesh.bounds
    size = (high - low).max()
    scene = rtcore_scene.EmbreeScene()
    mesh_construction.TriangleMesh(scene, ((mesh.vertices - centre) / size).astype("f"), mesh.faces.astype("i"))
    angles = 2 * np.pi * (np.arange(columns) + 0.5) / columns
    origins, directions = np.empty((2, 3, rows, columns, 3), np.float32)
    for axis in range(3):
        outward = np.roll([0 * angles, np.cos(angles), np.sin(angles)], axis, axis=0).T
        heights = high[axis] - centre[axis] - (np.arange(rows) + 0.5) * (high[axis] - low[axis]) / rows
        origins[axis], directions[axis] = 2 * outward, -outward
        origins[axis, :, :, axis] = heights[:, None] / size
    distances = scene.run(origins.reshape(-1, 3), directions.reshape(-1, 3), query="DISTANCE")
    return np.maximum(2 - distances, 0).reshape(3, rows, columns) * size


def scipy_map(features: np.ndarray, labels: np.ndarray) -> float:
    n, views, _ = features.shape
    flat = features.reshape(n * views, -1)
    pairs = cdist(flat, flat).reshape(n, views, n, views)
    distances = (pairs.min(3).mean(1) + pairs.min(1).mean(2)) / 2
    others = ~np.eye(n, dtype=bool)
    return np.mean([average_precision_score((labels == labels[k])[o], -distances[k, o]) for k, o in enumerate(others)])
