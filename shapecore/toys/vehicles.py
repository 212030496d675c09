"""The papers' own examples: Yin's airplane and Hoang's car, in metres, heading -y."""

import numpy as np
from numpy.random import Generator

from shapecore.shape import Shape
from shapecore.toys.parts import box, cushion, lathe, placed, rod, skin


def _wing(root: tuple[float, float], span: float, chord: float, sweep: float) -> Shape:
    """Along x from `root` = (y, z), with a diamond section that tapers to a third."""
    section = np.array([(0, 0, 0), (0, 0.3, 0.06), (0, 1, 0), (0, 0.3, -0.04)]) * chord
    return placed(skin([section, section / 3 + (span, sweep, 0.07 * abs(span))]), (0, *root))


def airplane(random: Generator) -> list[Shape]:
    half, radius, span, sweep = random.uniform((15, 1.6, 14, 5), (19, 2.1, 18, 8))
    profile = np.array([(0.1, -1), (0.6, -0.93), (0.92, -0.82), (1, -0.7), (1, 0.45), (0.7, 0.75), (0.2, 1)])
    parts = [lathe(profile * (radius, half)).rotated((1, 0, 0), -90)]
    for side in (-1, 1):
        engine = np.array([side * 0.35 * span, 0.35 * sweep - 6.5, -1.3])
        parts += [_wing((-4, -0.6), side * span, 7, sweep), _wing((half - 5, 0.2), side * 6, 3.8, 3.2)]
        parts.append(rod(engine, np.add(engine, (0, 4, 0)), 0.95, 12))
    return [*parts, _wing((half - 6.5, 0), 7, 5.5, 5).rotated((0, 1, 0), -86)]


def car(random: Generator) -> list[Shape]:
    x, y, waist, roof, wheel = random.uniform((0.8, 2, 0.8, 1.35, 0.31), (0.92, 2.3, 0.92, 1.5, 0.37))
    outline = [(-y, 0.28), (y, 0.28), (y, waist - 0.08), (0.65 * y, waist), (-0.45 * y, waist), (-y, waist - 0.18)]
    parts = [skin([[(side, along, up) for along, up in outline] for side in (-x, x)])]
    parts.append(box((-0.85 * x, 0.85 * x), (-0.17 * y, 0.45 * y), (roof - 0.03, roof + 0.03)))
    for side in (-1, 1):
        for low, high in ((-0.45, -0.15), (0.14, 0.14), (0.68, 0.43)):  # the pillars between the windows
            parts.append(rod((0.94 * side * x, low * y, waist - 0.03), (0.81 * side * x, high * y, roof), 0.045, 6))
        for axle in (-0.62 * y, 0.6 * y):
            parts.append(rod((side * (x - 0.2), axle, wheel), (side * (x + 0.05), axle, wheel), wheel, 20))
        for seat in (0.08 * y, 0.48 * y):
            parts.append(
                cushion(
                    (0.45 * side * x - 0.27, 0.45 * side * x + 0.27), (seat - 0.08, seat + 0.08), (0.5, waist + 0.3)
                )
            )
    steering = np.array([0.45 * x, -0.24 * y, waist + 0.08])
    return [*parts, rod(steering, np.add(steering, (0, 0.03, 0.015)), 0.17, 14)]
