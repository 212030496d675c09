"""Polygons to triangles."""

import mapbox_earcut
import numpy as np

from shapecore.shape import ShapeError, check_indices


def triangulate(vertices: np.ndarray, indices: np.ndarray, first: np.ndarray, sides: np.ndarray) -> np.ndarray:
    """Triangles (m, 3) of the polygons `indices[first[k]:first[k] + sides[k]]`."""
    if (sides == 3).all():
        return _whole(indices[first[:, None] + np.arange(3)], len(vertices))
    pieces = np.maximum(sides - 2, 0)  # points and edges have no surface
    polygon = np.repeat(np.arange(len(sides)), pieces)
    step = np.arange(len(polygon)) - (np.cumsum(pieces) - pieces)[polygon]
    corner = first[polygon]
    fans = _whole(indices[np.stack([corner, corner + step + 1, corner + step + 2], axis=1)], len(vertices))

    # A fan covers its polygon unless some of its triangles face backwards, which takes a concave polygon.
    normals = np.cross(vertices[fans[:, 1]] - vertices[fans[:, 0]], vertices[fans[:, 2]] - vertices[fans[:, 0]])
    total = np.stack([np.bincount(polygon, normals[:, k], len(sides)) for k in range(3)], axis=1)
    concave = np.unique(polygon[np.einsum("md,md->m", normals, total[polygon]) < 0])
    triangles = [fans[~np.isin(polygon, concave)]]
    for k in concave:
        ring = indices[first[k] : first[k] + sides[k]].astype(np.int64)
        flat = np.ascontiguousarray(np.delete(vertices[ring], np.abs(total[k]).argmax(), axis=1), np.float64)
        ears = mapbox_earcut.triangulate_float64(flat, np.array([len(ring)], np.uint32))
        triangles.append(ring[ears].reshape(-1, 3))
    return np.concatenate(triangles)


def _whole(indices: np.ndarray, vertices: int) -> np.ndarray:
    check_indices(indices, vertices)
    whole = indices.astype(np.int64)
    if not np.array_equal(whole, indices):
        raise ShapeError("a face has a vertex number that is not whole")
    return whole
