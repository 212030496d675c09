"""The solids that the generated shapes are built from. The last five are also the analytic test cases."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from shapecore.shape import Shape

Span = tuple[float, float]


def join(parts: Sequence[Shape]) -> Shape:
    """One shape with the parts' vertices in turn."""
    offsets = np.cumsum([0, *(len(part.vertices) for part in parts[:-1])])
    faces = [part.faces + offset for part, offset in zip(parts, offsets, strict=True)]
    return Shape(np.concatenate([part.vertices for part in parts]), np.concatenate(faces))


def placed(part: Shape, at: ArrayLike = 0, scale: ArrayLike = 1) -> Shape:
    """Scaled along each axis, then moved."""
    return Shape(part.vertices * scale + np.asarray(at), part.faces)


def skin(rings: ArrayLike, capped: bool = True) -> Shape:
    """The surface through (k, n, 3) rings of points. The end rings, which must be convex, are closed."""
    points = np.asarray(rings, float)
    k, n, _ = points.shape
    here = np.arange(k * n).reshape(k, n)
    after = np.roll(here, -1, axis=1)
    faces = [np.stack([here[:-1], after[:-1], after[1:]], -1), np.stack([here[:-1], after[1:], here[1:]], -1)]
    if capped:
        fan = np.stack([np.zeros(n - 2, int), np.arange(1, n - 1), np.arange(2, n)], -1)
        faces += [fan[:, ::-1], fan + (k - 1) * n]
    return Shape(points.reshape(-1, 3), np.concatenate([each.reshape(-1, 3) for each in faces]))


def box(x: Span, y: Span, z: Span) -> Shape:
    """The box that spans these ranges."""
    return skin([[(x[0], y[0], h), (x[1], y[0], h), (x[1], y[1], h), (x[0], y[1], h)] for h in z])


def lathe(profile: ArrayLike, sides: int = 20, squareness: float = 2, capped: bool = True) -> Shape:
    """A profile of (radius, height) spun about z. A `squareness` above 2 makes the circles boxy."""
    radius, height = np.asarray(profile, float).T[:, :, None]
    angles = 2 * np.pi * np.arange(sides) / sides
    radius = radius / np.linalg.norm([np.cos(angles), np.sin(angles)], squareness, axis=0)
    return skin(np.stack(np.broadcast_arrays(radius * np.cos(angles), radius * np.sin(angles), height), -1), capped)


def cushion(x: Span, y: Span, z: Span) -> Shape:
    """A box with rounded edges."""
    low, high = np.array([x, y, z]).T
    soft = lathe([(0.8, -1), (1, -0.6), (1, 0.6), (0.8, 1)], 16, 8)
    return placed(soft, (low + high) / 2, (high - low) / 2)


def rod(start: ArrayLike, end: ArrayLike, radius: float, sides: int = 8) -> Shape:
    """A cylinder from one point to another."""
    along = np.subtract(end, start, dtype=float)
    angles = 2 * np.pi * np.arange(sides) / sides
    first = np.cross(along, np.eye(3)[np.abs(along).argmin()])
    across = np.stack([first, np.cross(along, first)])
    ring = radius * np.stack([np.cos(angles), np.sin(angles)], -1) @ (across / np.linalg.norm(across, axis=1)[:, None])
    return skin([ring + np.asarray(start), ring + np.asarray(end)])


def cube() -> Shape:
    """From -1 to 1 along each axis."""
    return box((-1, 1), (-1, 1), (-1, 1))


def cylinder(sides: int = 96) -> Shape:
    """Radius 1 about z, from -1 to 1."""
    return lathe([(1, -1), (1, 1)], sides)


def cone(sides: int = 96) -> Shape:
    """Radius 1 at z = -1, and its tip at z = 1."""
    return lathe([(1, -1), (0, 1)], sides)


def sphere(sides: int = 48) -> Shape:
    """Radius 1."""
    latitudes = np.linspace(-np.pi / 2, np.pi / 2, sides // 2 + 1)
    return lathe(np.stack([np.cos(latitudes), np.sin(latitudes)], -1), sides, capped=False)


def torus(sides: int = 48) -> Shape:
    """A tube of radius 0.4 around a circle of radius 1 about z."""
    angles = np.linspace(0, 2 * np.pi, sides // 2 + 1)
    return lathe(np.stack([1 + 0.4 * np.cos(angles), 0.4 * np.sin(angles)], -1), sides, capped=False)
