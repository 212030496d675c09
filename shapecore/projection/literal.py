"""Both projections exactly as the papers word them. These are slow: they teach, and they test the kernels."""

import numpy as np

from shapecore.projection.cloud import BETWEEN, TURNS, on_screen, paint, points_between
from shapecore.shape import Shape


def ray_hits(shape: Shape, origin: np.ndarray, direction: np.ndarray) -> np.ndarray:
    """The distances at which one ray meets the faces, nearest first."""
    p, q, r = shape.vertices[shape.faces].transpose(1, 0, 2)
    # origin + t * direction = p + u * (q - p) + v * (r - p): three equations for each face.
    systems = np.stack([np.broadcast_to(direction, p.shape), p - q, p - r], axis=2)
    solvable = np.abs(np.linalg.det(systems)) > 1e-12 * np.abs(systems[:, :, 1:]).max() ** 2
    t, u, v = np.linalg.solve(systems[solvable], (p - origin)[solvable, :, None])[:, :, 0].T
    return np.sort(t[(t > 0) & (u >= 0) & (v >= 0) & (u + v <= 1)])


def cast_rays(shape: Shape, axis: int = 2, rows: int = 65, columns: int = 160, depth: str = "max") -> np.ndarray:
    """One unstandardized panorama, (rows, columns), from one ray for each cell (Yin, section 3)."""
    centre, low, high = shape.extent()
    image = np.zeros((rows, columns))
    for row, column in np.ndindex(rows, columns):
        origin = centre.copy()
        origin[axis] = high[axis] - (row + 0.5) * (high[axis] - low[axis]) / rows
        angle = 2 * np.pi * (column + 0.5) / columns
        hits = ray_hits(shape, origin, np.roll([0, np.cos(angle), np.sin(angle)], axis))
        if len(hits):
            image[row, column] = getattr(hits, depth)()
    return image


def interpolate(shape: Shape, between: int = BETWEEN) -> Shape:
    """The cloud of the vertices and `between` points from each to the next in the file (Hoang, equation 1)."""
    steps = points_between(shape, between) + 1
    share = (np.arange(steps) / steps)[:, None]  # (steps, 1)
    start, end = shape.vertices[:-1, None], shape.vertices[1:, None]  # (n - 1, 1, 3)
    points = (1 - share) * start + share * end
    return Shape(np.concatenate([points.reshape(-1, 3), shape.vertices[-1:]]))


def draw_points(
    cloud: Shape,
    size: int = 32,
    camera: str = "oblique",
    frame: str = "fit",
    colour: str = "height",
    oversample: int = 4,
) -> np.ndarray:
    """The (12, size, size) input from every point of a cloud: normalize, turn, and keep each pixel's nearest."""
    cloud, pixels, pictures = cloud.normalized(), size * oversample, []
    for degrees in TURNS:
        turned = cloud.rotated((1, 0, 0), degrees).vertices.T
        row, column, distance, shade = on_screen(np.ascontiguousarray(turned), pixels, camera, frame, colour)
        pixel = row.astype(int) * pixels + column.astype(int)
        nearest, shades = np.full(pixels**2, np.inf), np.full(pixels**2, np.nan)
        np.minimum.at(nearest, pixel, distance)
        seen = distance == nearest[pixel]
        shades[pixel[seen]] = shade[seen]
        pictures.append(paint(shades.reshape(pixels, pixels), oversample))
    return np.concatenate(pictures)
