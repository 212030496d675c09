"""A shape as a few draws of surface points, and the turn that squares it with the axes: the input of `compact`."""

import numpy as np

from shapecore.projection import check_grid
from shapecore.shape import Shape, rodrigues

NORMALS = 1024
# A cube looks the same after a quarter turn, so these few starts are spread over all its poses.
STARTS = np.array([np.eye(3), *(rodrigues(axis, 45) for axis in np.eye(3)), rodrigues((1, 1, 1), 60)])


def surface_points(shape: Shape, points: int = 1024, draws: int = 4) -> np.ndarray:
    """`draws` samples of the surface, (draws, points, 3) float32, centred and at most 1 from the origin.

    A mesh is sampled by area. A cloud gives its own points, again and again if it has too few.
    """
    check_grid(points=points, draws=draws)
    if len(shape.faces):
        chosen = shape.sample(draws * points).vertices
    else:
        count = len(shape.vertices)
        order = np.random.default_rng(0).choice(count, min(count, draws * points), replace=False)
        chosen = shape.vertices[np.resize(order, draws * points)]
    chosen = chosen - chosen.mean(axis=0)
    radius = np.sqrt(np.einsum("nd,nd->n", chosen, chosen).max())
    return (chosen / (radius or 1)).reshape(draws, points, 3).astype(np.float32)


def squaring_turn(shape: Shape) -> np.ndarray:
    """The rotation (3, 3) that makes the most of the surface face along an axis, as made things mostly do.

    It climbs the sum of the eighth powers of the normals' coordinates, which is largest when each normal
    lies on an axis. It cannot tell which axis is up.
    """
    normals, turns = surface_normals(shape), STARTS
    for _ in range(15):
        turned = turns @ normals.T  # (starts, 3, n)
        squares = turned * turned
        # The rotation nearest to the sum's gradient. A little of the old one settles what the normals leave open.
        left, _, right = np.linalg.svd((squares * squares * squares * turned) @ normals + 0.01 * turns)
        turns = left @ right
    best = turns[np.argmax((squares * squares * squares * squares).sum(axis=(1, 2)))]
    return best * np.sign(np.linalg.det(best))


def surface_normals(shape: Shape) -> np.ndarray:
    """Unit normals at random places, (n, 3). In a cloud, each is across the plane of a point's neighbours."""
    random = np.random.default_rng(0)
    if len(shape.faces):
        areas = shape.areas()
        p, q, r = shape.vertices[shape.faces[random.choice(len(areas), NORMALS, p=areas / areas.sum())]].swapaxes(0, 1)
        normals = np.cross(q - p, r - p)
        return normals / np.linalg.norm(normals, axis=1, keepdims=True)
    from scipy.spatial import KDTree

    points = surface_points(shape, min(len(shape.vertices), 2 * NORMALS), 1)[0].astype(float)
    patches = points[KDTree(points).query(points[:NORMALS], k=min(10, len(points)))[1]]
    patches -= patches.mean(axis=1, keepdims=True)
    return np.linalg.eigh(patches.swapaxes(1, 2) @ patches)[1][:, :, 0]
