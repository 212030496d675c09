"""A small shaded picture of a shape, made without a graphics card."""

import numba
import numpy as np

from shapecore.projection.cloud import on_screen
from shapecore.shape import Shape

TINT = np.array([120, 170, 225])
LIGHT = np.array([-0.25, -0.55, 0.8])


def render(shape: Shape, size: int = 128) -> np.ndarray:
    """The shape from MATLAB's default 3D view, as (size, size, 4) RGBA bytes on a clear background."""
    unit = shape.normalized()
    screen = on_screen(unit.vertices.T, 2 * size, "oblique", "fit", "depth")
    light = np.zeros((2 * size, 2 * size))
    if len(shape.faces):
        p, q, r = unit.vertices[shape.faces].transpose(1, 0, 2)
        normals = np.cross(q - p, r - p)
        facing = np.abs(normals @ LIGHT) / np.maximum(np.linalg.norm(normals, axis=1), 1e-30)
        _fill(screen, shape.faces, 0.4 + 0.75 * facing, light)
    else:
        row, column, _, shade = screen
        for down, across in np.ndindex(3, 3):
            places = np.clip([row + down - 1, column + across - 1], 0, 2 * size - 1).astype(int)
            np.maximum.at(light, tuple(places), 0.45 + 0.55 * shade)
    blocks = light.reshape(size, 2, size, 2)
    cover = (blocks > 0).mean(axis=(1, 3))
    colour = (blocks.mean(axis=(1, 3)) / np.maximum(cover, 0.25))[:, :, None] * TINT
    return np.dstack([colour, 255 * cover]).clip(0, 255).astype(np.uint8)


@numba.njit(cache=True)
def _fill(screen: np.ndarray, faces: np.ndarray, brightness: np.ndarray, light: np.ndarray) -> None:
    """Give each pixel the brightness of the nearest face that covers it."""
    nearest = np.full(light.shape, np.inf)
    for face in range(len(faces)):
        y, x, z = screen[0][faces[face]], screen[1][faces[face]], screen[2][faces[face]]
        area = (y[1] - y[0]) * (x[2] - x[0]) - (x[1] - x[0]) * (y[2] - y[0])
        if area == 0:
            continue
        for row in range(max(int(y.min()), 0), min(int(y.max()) + 1, len(light))):
            for column in range(max(int(x.min()), 0), min(int(x.max()) + 1, len(light))):
                u = ((row + 0.5 - y[0]) * (x[2] - x[0]) - (column + 0.5 - x[0]) * (y[2] - y[0])) / area
                v = ((y[1] - y[0]) * (column + 0.5 - x[0]) - (x[1] - x[0]) * (row + 0.5 - y[0])) / area
                depth = z[0] + u * (z[1] - z[0]) + v * (z[2] - z[0])
                if u >= 0 and v >= 0 and u + v <= 1 and depth < nearest[row, column]:
                    nearest[row, column], light[row, column] = depth, brightness[face]
