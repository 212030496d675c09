"""Depth panoramas about x, y and z (Yin, section 3).

The paper casts a ray for each cell. All the rays of a row lie in one plane, which cuts a triangle in
one segment, so we visit each triangle once and fill just the cells that its segments cover.
`literal.cast_rays` is the paper's way, and the tests hold the two equal.
"""

import numba
import numpy as np

from shapecore.projection import check_choice, check_grid
from shapecore.shape import Shape

DEPTHS = ("max", "min", "mean")
MAX, MIN, MEAN = range(3)
TINY = 1e-7  # lengths below this share of the shape's size are rounding errors


def panoramas(
    shape: Shape, rows: int = 65, columns: int = 160, depth: str = "max", standardize: bool = True
) -> np.ndarray:
    """The panoramas about x, y and z, as (3, rows, columns) float32.

    Each axis passes through the shape's centre. Row j lies at `top - (j + 0.5) * height / rows`, and
    column i looks outward at `2 * pi * (i + 0.5) / columns`, from the next axis toward the one after.
    A cell holds the `depth` ("max", "min" or "mean") of its ray's hits, measured from the axis, or 0.
    With `standardize` each panorama has mean 0 and deviation 1, and a constant one is all 0.
    Each point of a cloud stands for a small ball, sized to close the gaps between the points.
    """
    check_grid(rows=rows, columns=columns)
    check_choice("depth", depth, DEPTHS)
    centre, low, high = shape.extent()  # step 1
    size = (high - low).max()
    points = (shape.vertices - centre) / size  # step 2: the axes now pass through the origin
    top, height = (high - centre) / size, (high - low) / size  # step 3
    angles = 2 * np.pi * (np.arange(columns) + 0.5) / columns  # step 4
    rays = np.stack([np.cos(angles), np.sin(angles)], axis=1)
    ball = 0.0 if len(shape.faces) else _ball_radius(points)

    images, hits = np.zeros((3, rows, columns)), np.zeros((3, rows, columns), np.int32)
    for axis in np.flatnonzero(height > TINY).tolist():  # step 5; a sheet has no panorama about its normal
        grid = _on_grid(points, axis, top[axis], height[axis] / rows)
        if len(shape.faces):
            _slice_faces(grid, shape.faces, rays, DEPTHS.index(depth), images[axis], hits[axis])
        else:
            _splat_points(grid, ball, height[axis] / rows, DEPTHS.index(depth), images[axis], hits[axis])
    if depth == "mean":
        images /= np.maximum(hits, 1)
    return (standardized(images) if standardize else images * size).astype(np.float32)  # step 6


def standardized(images: np.ndarray) -> np.ndarray:
    """Each image less its mean, over its deviation. Rounding errors are not magnified into a picture."""
    centred = images - images.mean(axis=(1, 2), keepdims=True)
    deviation = np.sqrt((centred * centred).mean(axis=(1, 2), keepdims=True))
    return centred / np.where(deviation > TINY, deviation, np.inf)


def _ball_radius(points: np.ndarray) -> float:
    """Twice the mean gap to the nearest point: such discs cover 96% of a randomly sampled surface."""
    from scipy.spatial import KDTree

    # Gaps on a surface shrink with the square root of the count, so a sample of a large cloud will do.
    chosen = np.random.default_rng(0).choice(len(points), min(len(points), 16384), replace=False)
    sample = np.unique(points[chosen], axis=0)
    if len(sample) < 2:
        return 0.0
    return 2 * KDTree(sample).query(sample, k=[2])[0].mean() * np.sqrt(len(chosen) / len(points))


@numba.njit(cache=True, nogil=True)
def _on_grid(points: np.ndarray, axis: int, top: float, row_height: float) -> np.ndarray:
    """Each point as (a, b, row): its place around the axis, and its height counted in rows."""
    grid = np.empty_like(points)
    a, b = (axis + 1) % 3, (axis + 2) % 3
    for k in range(len(points)):
        row = (top - points[k, axis]) / row_height - 0.5
        # Symmetric shapes have corners exactly on the middle row. Rounding must not choose their side.
        if abs(row - np.rint(row)) < 1e-4:
            row = np.rint(row)
        grid[k, 0], grid[k, 1], grid[k, 2] = points[k, a], points[k, b], row
    return grid


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _slice_faces(
    grid: np.ndarray, faces: np.ndarray, rays: np.ndarray, rule: int, image: np.ndarray, hits: np.ndarray
) -> None:
    """Cut each triangle by the rows that it crosses, and record each segment's depths."""
    rows, columns = image.shape
    lookup = _column_lookup(rays)
    for face in range(len(faces)):
        top, middle, bottom = _from_top(grid, faces[face, 0], faces[face, 1], faces[face, 2])
        for row in range(max(int(np.ceil(grid[top, 2])), 0), min(int(np.ceil(grid[bottom, 2])), rows)):
            # The segment runs from p, on the long edge, to q, on one of the two short ones.
            pa, pb = _crossing(grid, top, bottom, row)
            qa, qb = (
                _crossing(grid, top, middle, row) if row < grid[middle, 2] else _crossing(grid, middle, bottom, row)
            )
            cross = pa * qb - pb * qa
            if abs(cross) <= TINY * (abs(qa - pa) + abs(qb - pb)):
                continue  # seen edge-on from the axis
            if cross < 0:  # make it run anticlockwise
                pa, pb, qa, qb, cross = qa, qb, pa, pb, -cross
            first, last = _next_column(pa, pb, lookup), _next_column(qa, qb, lookup)
            for column in range(first, last if first <= last else last + columns):
                column -= columns * (column >= columns)
                distance = cross / (rays[column, 0] * (qb - pb) - rays[column, 1] * (qa - pa))
                if 0 < distance < 2:  # always so, unless rounding has misplaced a vanishing segment
                    _record(image, hits, row, column, distance, rule)


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _splat_points(
    grid: np.ndarray, ball: float, row_height: float, rule: int, image: np.ndarray, hits: np.ndarray
) -> None:
    """Give each point's distance to its own cell, and to every cell whose ray passes through its ball."""
    rows, columns = image.shape
    per_radian = columns / (2 * np.pi)
    for k in range(len(grid)):
        distance, level = np.hypot(grid[k, 0], grid[k, 1]), grid[k, 2]
        if distance <= TINY:
            continue
        bearing = np.arctan2(grid[k, 1], grid[k, 0]) * per_radian - 0.5
        reach = min(max(ball / row_height, 0.5), rows)
        for row in range(max(int(np.ceil(level - reach)), 0), min(int(np.floor(level + reach)) + 1, rows)):
            disc = np.sqrt(max(ball**2 - ((row - level) * row_height) ** 2, 0.0))
            spread = max(np.arcsin(min(disc / distance, 1.0)) * per_radian, 0.5)
            for column in range(int(np.ceil(bearing - spread)), int(np.floor(bearing + spread)) + 1):
                _record(image, hits, row, column % columns, distance, rule)


@numba.njit(inline="always")
def _record(image: np.ndarray, hits: np.ndarray, row: int, column: int, distance: float, rule: int) -> None:
    if rule == MAX:
        image[row, column] = max(image[row, column], distance)
    elif rule == MIN:
        image[row, column] = min(image[row, column], distance) if image[row, column] else distance
    else:
        image[row, column] += distance
        hits[row, column] += 1


@numba.njit(inline="always")
def _from_top(grid: np.ndarray, i: int, j: int, k: int) -> tuple[int, int, int]:
    i, j = (j, i) if grid[j, 2] < grid[i, 2] else (i, j)
    j, k = (k, j) if grid[k, 2] < grid[j, 2] else (j, k)
    i, j = (j, i) if grid[j, 2] < grid[i, 2] else (i, j)
    return i, j, k


@numba.njit(inline="always")
def _crossing(grid: np.ndarray, upper: int, lower: int, row: int) -> tuple[float, float]:
    """Where an edge meets a row. Both triangles of an edge get the same bits, so no ray slips between."""
    share = (row - grid[upper, 2]) / (grid[lower, 2] - grid[upper, 2])
    a, b = grid[upper, 0], grid[upper, 1]
    return a + share * (grid[lower, 0] - a), b + share * (grid[lower, 1] - b)


@numba.njit(inline="always")
def _bearing(a: float, b: float) -> float:
    """From 0 to 4 as the angle of (a, b) goes from 0 to 2 pi: the order of arctan2 at the cost of a division."""
    share = a / (abs(a) + abs(b))
    return 1 - share if b >= 0 else 3 + share


@numba.njit(inline="always")
def _column_lookup(rays: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The columns' bearings, and the first column past each of many steps too small to hold two columns."""
    bearings = np.full(len(rays) + 1, np.inf)
    for column in range(len(rays)):
        bearings[column] = _bearing(rays[column, 0], rays[column, 1])
    return bearings, np.searchsorted(bearings, np.arange(4 * len(rays) + 1) / len(rays))


@numba.njit(inline="always")
def _next_column(a: float, b: float, lookup: tuple[np.ndarray, np.ndarray]) -> int:
    """The first column at or past the direction (a, b), from 0 to `columns`."""
    bearings, first = lookup
    bearing = _bearing(a, b)
    column = first[int(bearing * (len(bearings) - 1))]
    return column + (bearings[column] < bearing)
