"""A triangle mesh or a point cloud, and the geometry that both papers need from it."""

import numba
import numpy as np
from numpy.typing import ArrayLike

MAX_ELEMENTS = 200_000_000  # vertices or faces; ModelNet's largest mesh has 2.3 million vertices
MAX_COORDINATE = 1e60  # areas are squared on the way, which must not overflow


class ShapeError(ValueError):
    """A file or an array does not describe a usable shape."""


def rodrigues(axis: ArrayLike, degrees: float) -> np.ndarray:
    """The (3, 3) matrix of a right-handed turn about `axis` (Hoang, section 3.2)."""
    length = np.linalg.norm(np.asarray(axis, float))
    if not length > 0:
        raise ValueError("the axis of a rotation must not be zero")
    x, y, z = np.asarray(axis, float) / length
    cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])  # cross @ p is axis x p
    angle = np.radians(degrees)
    return np.eye(3) + np.sin(angle) * cross + (1 - np.cos(angle)) * cross @ cross


class Shape:
    """`vertices` (n, 3) with Z up, and `faces` (m, 3) that index them. A point cloud has no faces.

    The arrays are read-only copies: the compiled kernels rely on the checks made here.
    """

    def __init__(self, vertices: ArrayLike, faces: ArrayLike | None = None) -> None:
        self.vertices = _checked_vertices(vertices)
        self.faces = _checked_faces([] if faces is None else faces, len(self.vertices))
        self.vertices.flags.writeable = self.faces.flags.writeable = False

    def __repr__(self) -> str:
        return f"Shape({len(self.vertices):,} vertices, {len(self.faces):,} faces)"

    def areas(self) -> np.ndarray:
        """The area of each face, (m,)."""
        return _survey(self.vertices, self.faces)[0]

    def extent(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The centre, and the low and high corners of the box around the surface, each (3,).

        The centre of a mesh is the mean of its faces' centres, weighted by area (Yin, section 3,
        step 1), and vertices that no face uses do not count. The centre of a cloud is its mean.
        """
        if not len(self.faces):
            return self.vertices.mean(axis=0), self.vertices.min(axis=0), self.vertices.max(axis=0)
        areas, moment, low, high = _survey(self.vertices, self.faces)
        if not areas.sum() > 0:
            raise ShapeError("no face has any area")
        return moment / areas.sum(), low, high

    def normalized(self) -> "Shape":
        """Centred in the cube from -1 to 1 and touching it (Hoang, section 3.2)."""
        coordinates = np.ascontiguousarray(self.vertices.T)  # NumPy reduces long rows much faster
        low, high = coordinates.min(axis=1), coordinates.max(axis=1)
        return Shape((self.vertices - (low + high) / 2) / ((high - low).max() / 2), self.faces)

    def rotated(self, axis: ArrayLike, degrees: float) -> "Shape":
        """Turned about an axis through the origin."""
        return Shape(self.vertices @ rodrigues(axis, degrees).T, self.faces)

    def sample(self, count: int, seed: int = 0) -> "Shape":
        """A cloud of `count` points spread evenly, by area, over the faces."""
        areas = self.areas()
        if not areas.sum() > 0:
            raise ShapeError("there is no surface to sample")
        random = np.random.default_rng(seed)
        corners = self.vertices[self.faces[random.choice(len(areas), count, p=areas / areas.sum())]]
        return Shape(np.einsum("nc,ncd->nd", random.dirichlet([1, 1, 1], count), corners))


def _checked_vertices(given: ArrayLike) -> np.ndarray:
    vertices = np.asarray(given)
    if vertices.dtype.kind not in "iuf" or vertices.ndim != 2 or vertices.shape[1] != 3:
        raise ShapeError(f"vertices must be (n, 3) real numbers, not {vertices.shape} {vertices.dtype}")
    if len(vertices) < 3:
        raise ShapeError(f"a shape needs at least 3 vertices, and this has {len(vertices)}")
    check_counts(vertices=len(vertices))
    vertices = np.array(vertices, np.float64, order="C")
    if not -MAX_COORDINATE < vertices.min() <= vertices.max() < MAX_COORDINATE:
        raise ShapeError(f"a coordinate is not a number, or is beyond {MAX_COORDINATE:g}")
    if np.array_equal(vertices[1:], vertices[:-1]):
        raise ShapeError("all the vertices are at one point")
    return vertices


def _checked_faces(given: ArrayLike, vertices: int) -> np.ndarray:
    faces = np.asarray(given)
    if not faces.size:
        return np.empty((0, 3), np.int64)
    if faces.dtype.kind not in "iu" or faces.ndim != 2 or faces.shape[1] != 3:
        raise ShapeError(f"faces must be (m, 3) integers, not {faces.shape} {faces.dtype}")
    check_counts(faces=len(faces))
    check_indices(faces, vertices)
    return np.array(faces, np.int64, order="C")


def check_counts(**counts: int) -> None:
    """Refuse too many vertices or faces. Readers call this as soon as a header gives the numbers."""
    for name, count in counts.items():
        if count > MAX_ELEMENTS:
            raise ShapeError(f"{count:,} {name} are more than the limit of {MAX_ELEMENTS:,}")


def check_indices(indices: np.ndarray, vertices: int) -> None:
    """Refuse any index that is not one of `vertices` vertices."""
    for index in (indices.min(initial=0), indices.max(initial=0)):
        if not 0 <= index < vertices:
            raise ShapeError(f"a face uses vertex {index:.0f}, but the vertices are 0 to {vertices - 1}")


@numba.njit(inline="always")
def face_normal(vertices: np.ndarray, faces: np.ndarray, face: int) -> tuple[float, float, float]:
    """A face's normal, as long as twice its area."""
    p, q, r = vertices[faces[face, 0]], vertices[faces[face, 1]], vertices[faces[face, 2]]
    ux, uy, uz = q[0] - p[0], q[1] - p[1], q[2] - p[2]
    vx, vy, vz = r[0] - p[0], r[1] - p[1], r[2] - p[2]
    return uy * vz - uz * vy, uz * vx - ux * vz, ux * vy - uy * vx


@numba.njit(cache=True, nogil=True)
def _survey(vertices: np.ndarray, faces: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Areas, the area-weighted sum of face centres, and the bounds, in one pass over the faces."""
    areas, moment = np.empty(len(faces)), np.zeros(3)
    low, high = np.full(3, np.inf), np.full(3, -np.inf)
    for face in range(len(faces)):
        p, q, r = vertices[faces[face, 0]], vertices[faces[face, 1]], vertices[faces[face, 2]]
        x, y, z = face_normal(vertices, faces, face)
        area = np.sqrt(x**2 + y**2 + z**2) / 2
        areas[face] = area
        for k in range(3):
            moment[k] += area * (p[k] + q[k] + r[k]) / 3
            low[k], high[k] = min(low[k], p[k], q[k], r[k]), max(high[k], p[k], q[k], r[k])
    return areas, moment, low, high
