"""What can happen to a shape on its way to a model. Each change is random, but the same for the same shape."""

import zlib

import numpy as np
from scipy.spatial.transform import Rotation

from shapecore.projection.surface import squaring_turn
from shapecore.shape import Shape, rodrigues


def _random(shape: Shape) -> np.random.Generator:
    return np.random.default_rng(zlib.crc32(shape.vertices[:64].tobytes()))


def headed(shape: Shape) -> Shape:
    """Still upright, but facing any way."""
    return shape.rotated((0, 0, 1), _random(shape).uniform(0, 360))


def tipped(shape: Shape) -> Shape:
    """In one of the 24 poses that keep a cube's faces along the axes."""
    turn = Rotation.create_group("O").as_matrix()[_random(shape).integers(24)]
    return Shape(shape.vertices @ turn.round().T, shape.faces)


def tumbled(shape: Shape) -> Shape:
    """In any pose at all."""
    return Shape(shape.vertices @ Rotation.from_quat(_random(shape).normal(size=4)).as_matrix().T, shape.faces)


def aligned(shape: Shape, by_normals: bool = False) -> Shape:
    """Turned to its principal components, or to `squaring_turn`'s axes: longest first, each toward its longer tail."""
    points = points_of(shape, 4096).vertices
    points = points - points.mean(axis=0)
    axes = squaring_turn(shape).T if by_normals else np.linalg.eigh(points.T @ points)[1]
    axes = axes[:, np.argsort(-(points @ axes).var(axis=0))]
    along = points @ axes
    return Shape(shape.vertices @ (axes * np.copysign(1, (along * along * along).sum(axis=0))), shape.faces)


def shuffled(shape: Shape) -> Shape:
    """The same surface, with its vertices listed in another order."""
    order = _random(shape).permutation(len(shape.vertices))
    return Shape(shape.vertices[order], np.argsort(order)[shape.faces])


def points_of(shape: Shape, count: int = 1024, noise: float = 0.0) -> Shape:
    """At most `count` points of the surface, each moved by a Gaussian of `noise` times the longest side."""
    random = _random(shape)
    points = shape.sample(count).vertices if len(shape.faces) else random.permutation(shape.vertices)[:count]
    return Shape(points + noise * np.ptp(points, axis=0).max() * random.normal(size=points.shape))


def scanned(shape: Shape, count: int = 1024) -> Shape:
    """At most `count` of the points that one scanner sees, from a random side and 20 degrees above."""
    points = points_of(shape, 16384).normalized().vertices
    right, away, up = rodrigues((1, 0, 0), 20) @ rodrigues((0, 0, 1), _random(shape).uniform(0, 360)) @ points.T
    beams, order = np.floor(20 * right) * 1000 + np.floor(20 * up), np.argsort(away)
    return points_of(Shape(points[order[np.unique(beams[order], return_index=True)[1]]]), count)
