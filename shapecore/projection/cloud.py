"""Four pictures of an interpolated, rotated cloud: the input of CNN-SVM (Hoang, sections 3.1 and 3.2).

The paper puts 510 points between consecutive vertices, which makes millions. A pixel shows only its
nearest point, and along a straight segment that is the first or the last one in the pixel, so we jump
from pixel to pixel instead. `literal.draw_points` draws every point, and the tests hold the two equal.
"""

import numba
import numpy as np

from shapecore.projection import check_choice, check_grid
from shapecore.shape import Shape, rodrigues

BETWEEN = 510
INTERPOLATION_LIMIT = 128_000
TURNS = (0, 90, 180, 270)
CAMERAS = {"oblique": (-37.5, 30.0), "top": (0.0, 90.0), "front": (0.0, 0.0), "side": (90.0, 0.0)}
FRAMES = ("cube", "fit", "stretch")
COLOURS = ("height", "depth", "plain")
# Low to high: blue, azure, green, amber, yellow. An empty pixel is black.
PALETTE = np.array([[0.25, 0.15, 0.7], [0.15, 0.55, 0.95], [0.15, 0.75, 0.6], [0.85, 0.75, 0.15], [1, 1, 0.1]])


def points_between(shape: Shape, between: int = BETWEEN) -> int:
    """How many points go between consecutive vertices: none in a cloud or a mesh of 128,000 (section 4)."""
    if between not in range(2**20):
        raise ValueError(f"between must be a whole number from 0 to {2**20 - 1}, not {between!r}")
    return int(between) if len(shape.faces) and len(shape.vertices) < INTERPOLATION_LIMIT else 0


def cloud_views(
    shape: Shape,
    size: int = 32,
    between: int = BETWEEN,
    camera: str = "oblique",
    frame: str = "fit",
    colour: str = "height",
    oversample: int = 4,
) -> np.ndarray:
    """Colour pictures of the cloud turned 0, 90, 180 and 270 degrees about x: (12, size, size) float32.

    The paper does not say how a picture is made, so the last four settings are our readings; see
    `on_screen`. Each picture is drawn `oversample` times too large and then averaged down.
    """
    check_grid(size=size, oversample=oversample)
    check_grid(**{"size times oversample": size * oversample})
    steps = points_between(shape, between) + 1
    coordinates = shape.normalized().vertices.T
    pictures = []
    for degrees in TURNS:
        screen = on_screen(rodrigues((1, 0, 0), degrees) @ coordinates, size * oversample, camera, frame, colour)
        pictures.append(paint(_nearest_shades(screen, steps, size * oversample), oversample))
    return np.concatenate(pictures)


def on_screen(coordinates: np.ndarray, pixels: int, camera: str, frame: str, colour: str) -> np.ndarray:
    """Points (3, n) in the unit cube as (4, n): row, column, distance from the camera, and shade from 0 to 1.

    `camera` names an azimuth and an elevation; "oblique" is MATLAB's default. `frame` is "cube" to show
    the whole unit cube, "fit" to fill the picture, or "stretch" to fill the cube along each axis first.
    `colour` shades by "height", by "depth", or not at all ("plain").
    """
    check_choice("camera", camera, tuple(CAMERAS))
    check_choice("frame", frame, FRAMES)
    check_choice("colour", colour, COLOURS)
    azimuth, elevation = CAMERAS[camera]
    right, away, up = rodrigues((1, 0, 0), elevation) @ rodrigues((0, 0, 1), -azimuth)
    view = np.stack([-up, right, away])
    if frame == "stretch":
        coordinates = 2 * _unit_range(coordinates) - 1
    screen = np.empty((4, coordinates.shape[1]))
    screen[:3] = view @ coordinates
    screen[3] = 1 if colour == "plain" else _unit_range(coordinates[2] if colour == "height" else -screen[2])
    high = screen[:2].max(axis=1) if frame == "fit" else np.abs(view[:2]).sum(axis=1)
    low = screen[:2].min(axis=1) if frame == "fit" else -high
    # The margin and the odd offset keep round coordinates off the borders between pixels.
    scale = 0.999 * pixels / max((high - low).max(), 1e-9)
    screen[:2] = (screen[:2] - (low + high)[:, None] / 2) * scale + pixels / 2 + 1e-4
    return screen


def _unit_range(values: np.ndarray) -> np.ndarray:
    """Each row spread from 0 to 1, or 0.5 where it is constant."""
    low, high = values.min(axis=-1, keepdims=True), values.max(axis=-1, keepdims=True)
    return 0.5 + (values - (low + high) / 2) / np.where(high - low > 1e-7, high - low, np.inf)


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _nearest_shades(screen: np.ndarray, steps: int, pixels: int) -> np.ndarray:
    """The shade of the nearest point in each pixel, or NaN, with `steps` steps from each vertex to the next."""
    nearest, shades = np.full((pixels, pixels), np.inf), np.full((pixels, pixels), np.nan)
    count = screen.shape[1]
    for k in range(count):
        y, x, z, shade = screen[0, k], screen[1, k], screen[2, k], screen[3, k]
        to = min(k + 1, count - 1)
        dy, dx = (screen[0, to] - y) / steps, (screen[1, to] - x) / steps
        dz, dshade = (screen[2, to] - z) / steps, (screen[3, to] - shade) / steps
        per_row, per_column = 1 / dy, 1 / dx
        first = 0
        while first < steps:
            row, column = _pixel(y + first * dy, pixels), _pixel(x + first * dx, pixels)
            # The last step before the segment leaves this pixel, by either pair of its sides.
            down = (row + (dy > 0) - y) * per_row if dy else np.inf
            across = (column + (dx > 0) - x) * per_column if dx else np.inf
            last = max(int(min(down, across, steps - 1)), first)
            step = last if dz < 0 else first
            if z + step * dz < nearest[row, column]:
                nearest[row, column], shades[row, column] = z + step * dz, shade + step * dshade
            first = last + 1
    return shades


@numba.njit(inline="always")
def _pixel(position: float, pixels: int) -> int:
    return min(max(int(position), 0), pixels - 1)


@numba.njit(cache=True, nogil=True)
def paint(shades: np.ndarray, oversample: int) -> np.ndarray:
    """Shades (pixels, pixels) as red, green and blue (3, size, size), averaged over blocks of pixels."""
    size = len(shades) // oversample
    picture = np.zeros((3, size, size), np.float32)
    for row in range(size * oversample):
        for column in range(size * oversample):
            if not np.isnan(shades[row, column]):
                place = min(max(shades[row, column], 0.0), 1.0) * (len(PALETTE) - 1)
                below = min(int(place), len(PALETTE) - 2)
                for channel in range(3):
                    low, high = PALETTE[below, channel], PALETTE[below + 1, channel]
                    value = low + (place - below) * (high - low)
                    picture[channel, row // oversample, column // oversample] += value / oversample**2
    return picture
