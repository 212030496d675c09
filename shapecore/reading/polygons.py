"""Polygons to triangles."""

import mapbox_earcut
import numba
import numpy as np

from shapecore.shape import ShapeError, check_counts, check_indices, face_normal


def triangulate(vertices: np.ndarray, indices: np.ndarray, first: np.ndarray, sides: np.ndarray) -> np.ndarray:
    """Triangles (m, 3) of the polygons `indices[first[k]:first[k] + sides[k]]`, which must lie inside `indices`."""
    pieces = np.maximum(sides - 2, 0)  # points and edges have no surface
    check_counts(faces=pieces.sum())
    fans, vertices = np.empty((pieces.sum(), 3), np.int64), np.ascontiguousarray(vertices, np.float64)
    normal_axis, bad = _fans(vertices, indices, first, sides, fans)
    if bad >= 0:
        check_indices(indices[bad : bad + 1], len(vertices))
        raise ShapeError("a face has a vertex number that is not whole")
    if (normal_axis < 0).all():
        return fans
    triangles = [fans[np.repeat(normal_axis < 0, pieces)]]
    for k in np.flatnonzero(normal_axis >= 0):
        ring = indices[first[k] : first[k] + sides[k]].astype(np.int64)
        flat = np.ascontiguousarray(np.delete(vertices[ring], normal_axis[k], axis=1))
        ears = mapbox_earcut.triangulate_float64(flat, np.array([len(ring)], np.uint32))
        triangles.append(ring[ears].reshape(-1, 3))
    return np.concatenate(triangles)


@numba.njit(cache=True, nogil=True)
def _fans(
    vertices: np.ndarray, indices: np.ndarray, first: np.ndarray, sides: np.ndarray, fans: np.ndarray
) -> tuple[np.ndarray, int]:
    """Fill `fans` with the triangles that spread from each polygon's first corner.

    A fan covers its polygon unless some of its triangles face backwards, which takes a concave polygon. The
    result is the axis nearest to each such polygon's normal, and the place of a bad index. -1 stands for none.
    """
    normal_axis, count = np.full(len(sides), -1, np.int8), 0
    for k in range(len(sides)):
        start, end = count, first[k] + sides[k]
        for at in range(first[k], end):
            if not (0 <= indices[at] < len(vertices) and indices[at] == int(indices[at])):
                return normal_axis, at
        for at in range(first[k] + 2, end):
            fans[count, 0], fans[count, 1], fans[count, 2] = indices[first[k]], indices[at - 1], indices[at]
            count += 1
        if sides[k] > 3:
            x = y = z = 0.0
            for face in range(start, count):
                a, b, c = face_normal(vertices, fans, face)
                x, y, z = x + a, y + b, z + c
            for face in range(start, count):
                a, b, c = face_normal(vertices, fans, face)
                if a * x + b * y + c * z < 0:
                    normal_axis[k] = 0 if abs(x) >= max(abs(y), abs(z)) else 1 if abs(y) >= abs(z) else 2
    return normal_axis, -1
