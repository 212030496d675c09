"""Random furniture in ModelNet10's ten classes, in metres, facing -y.

As in ModelNet10, desks overlap with tables and night stands with dressers, so some shapes are hard.
"""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
from numpy.random import Generator

from shapecore.shape import Shape
from shapecore.toys.parts import box, cushion, lathe, placed, rod

Parts = list[Shape]


def _legs(random: Generator, x: float, y: float, height: float) -> Parts:
    """Four legs just inside the corners (±x, ±y): square, or round and perhaps splayed."""
    half, splay, square = random.uniform(0.014, 0.03), random.choice([0, 0, 0.1]) * height, random.random() < 0.5
    corners = [(sx * (x - half), sy * (y - half), sx, sy) for sx in (-1, 1) for sy in (-1, 1)]
    if square:
        return [box((a - half, a + half), (b - half, b + half), (0, height)) for a, b, _, _ in corners]
    return [rod((a + sx * splay, b + sy * splay, 0), (a, b, height), half) for a, b, sx, sy in corners]


def _drawers(x: tuple[float, float], y: float, z: tuple[float, float], rows: int, columns: int = 1) -> Parts:
    """A case with drawer fronts and knobs."""
    parts = [box(x, (-y, y), z)]
    xs, zs = np.linspace(*x, columns + 1), np.linspace(*z, rows + 1)
    for row, column in np.ndindex(rows, columns):
        (left, right), (low, high) = xs[column : column + 2], zs[row : row + 2]
        knob = np.array([(left + right) / 2, -y, (low + high) / 2])
        front = box((left + 0.02, right - 0.02), (-y - 0.018, -y), (low + 0.015, high - 0.015))
        parts += [front, rod(knob, knob - (0, 0.05, 0), 0.018, 6)]
    return parts


def bathtub(random: Generator) -> Parts:
    x, y, height, lift = random.uniform((0.33, 0.65, 0.42, 0.08), (0.5, 0.95, 0.62, 0.16))
    built_in = random.random() < 0.5
    lift *= not built_in
    outside = [(1, 0), (1, 1)] if built_in else [(0.65, 0), (0.88, 0.3), (0.94, 0.92), (1.02, 0.94), (1.02, 1)]
    tub = lathe([*outside, (0.86, 1), (0.78, 0.35), (0.58, 0.12)], 32, 12 if built_in else random.uniform(2.2, 4))
    parts = [placed(tub, (0, 0, lift), (x, y, height))]
    if not built_in:
        parts += _legs(random, 0.55 * x, 0.55 * y, lift + 0.02)
    if random.random() < 0.7:
        tap = np.array([0, 0.93 * y, lift + height + 0.14])
        parts += [rod(tap - (0, 0, 0.14), tap, 0.02), rod(tap, tap - (0, 0.2, 0.02), 0.02)]
    return parts


def bed(random: Generator) -> Parts:
    x, y, lift, top, head = random.uniform((0.45, 0.92, 0.08, 0.42, 0.75), (0.95, 1.08, 0.22, 0.6, 1.3))
    parts = [*_legs(random, x, y, lift), box((-x, x), (-y, y), (lift, lift + 0.1))]
    parts += [cushion((-x, x), (-y, y), (lift + 0.1, top)), box((-x, x), (y, y + 0.06), (0, head))]
    for centre in (-x / 2, x / 2) if x > 0.62 else (0,):
        parts.append(cushion((centre - 0.28, centre + 0.28), (y - 0.45, y - 0.05), (top, top + 0.13)))
    if random.random() < 0.4:
        parts.append(box((-x, x), (-y - 0.06, -y), (0, random.uniform(top, top + 0.25))))
    return parts


def chair(random: Generator) -> Parts:
    x, y, seat, tall, lean = random.uniform((0.19, 0.19, 0.38, 0.35, 0), (0.3, 0.28, 0.5, 0.65, 14))
    style = random.choice(["slats", "slats", "office", "armchair"])
    if style == "armchair":
        return _upholstered(random, x + 0.05, 1)
    if style == "office":
        feet = [(0.3 * np.cos(turn), 0.3 * np.sin(turn), 0.02) for turn in np.arange(5) * 2 * np.pi / 5]
        parts = [rod((0, 0, 0.08), (0, 0, seat), 0.03), *(rod((0, 0, 0.1), foot, 0.02) for foot in feet)]
        parts.append(cushion((-x, x), (-y, y), (seat, seat + 0.08)))
        back = [rod((0, 0.02, 0), (0, 0.02, 0.2), 0.025), cushion((-x, x), (-0.04, 0.03), (0.14, tall + 0.1))]
    else:
        parts = [*_legs(random, x, y, seat), box((-x, x), (-y, y), (seat, seat + 0.04))]
        slats = np.linspace(0.02 - x, x - 0.02, random.integers(2, 7))
        back = [box((at - 0.02, at + 0.02), (-0.03, 0), (0, tall)) for at in slats]
        back.append(box((-x, x), (-0.035, 0.005), (tall * random.uniform(0.45, 0.85), tall + 0.02)))
    if random.random() < 0.3:
        for side in (-x, x):
            elbow = (side, -0.7 * y, seat + 0.22)
            parts += [rod((side, -0.7 * y, seat), elbow, 0.018), rod(elbow, (side, y + 0.02, seat + 0.22), 0.022)]
    return parts + [placed(part.rotated((1, 0, 0), -lean), (0, y, seat)) for part in back]


def desk(random: Generator) -> Parts:
    x, y, height, wide = random.uniform((0.5, 0.27, 0.7, 0.3), (0.9, 0.42, 0.8, 0.42))
    parts, style = [box((-x, x), (-y, y), (height, height + 0.035))], random.integers(4)
    if style == 0:  # a writing desk, much like a table
        return (
            parts
            + _legs(random, x, y, height)
            + _drawers((-x + 0.05, x - 0.05), y - 0.03, (height - 0.13, height), 1, 2)
        )
    parts += _drawers((x - wide, x - 0.01), y - 0.02, (0, height), int(random.integers(2, 5)))
    if style == 1:
        parts += _drawers((0.01 - x, wide - x), y - 0.02, (0, height), 3)
    else:
        parts += [box((-x, 0.03 - x), (-y, y), (0, height)), box((-x, x), (y - 0.03, y), (0.35, height))]
    if style == 3:  # a shelf above
        parts += [box((at, at + 0.03), (y - 0.22, y), (height, height + 0.4)) for at in (-x, x - 0.03)]
        parts.append(box((-x, x), (y - 0.22, y), (height + 0.4, height + 0.43)))
    return parts


def _cabinet(random: Generator, x: float, y: float, height: float, lift: float, rows: int) -> Parts:
    case = _drawers((-x, x), y, (lift, height), rows, 1 + (x > 0.55))
    top = box((-x - 0.02, x + 0.02), (-y - 0.03, y), (height, height + 0.03))
    return [*case, top, *_legs(random, x, y, lift)]


def dresser(random: Generator) -> Parts:
    x, y, height, lift = random.uniform((0.3, 0.2, 0.7, 0.02), (0.8, 0.29, 1.3, 0.16))
    return _cabinet(random, x, y, height, lift, int(random.integers(3, 6)))


def monitor(random: Generator) -> Parts:
    x, ratio, neck, thick, tilt = random.uniform((0.18, 0.55, 0.04, 0.015, 0), (0.34, 0.82, 0.16, 0.06, 12))
    tall = 2 * x * ratio
    panel = [box((-x, x), (0, thick), (0, tall)), box((0.015 - x, x - 0.015), (-0.004, 0), (0.02, tall - 0.015))]
    if random.random() < 0.2:  # a picture tube
        panel.append(cushion((-0.8 * x, 0.8 * x), (0, 1.3 * x), (0.05 * tall, 0.85 * tall)))
    foot = placed(lathe([(1, 0), (0.9, 0.015)], 16, random.choice([2, 8])), (0, thick, 0), (0.45 * x, 0.09, 1))
    stand = box((-0.03, 0.03), (thick, thick + 0.025), (0, neck + 0.3 * tall))
    return [foot, stand, *(placed(part.rotated((1, 0, 0), -tilt), (0, 0, neck)) for part in panel)]


def night_stand(random: Generator) -> Parts:
    x, y, height = random.uniform((0.18, 0.16, 0.45), (0.34, 0.24, 0.75))
    if random.random() < 0.55:
        return _cabinet(random, x, y, height, random.uniform(0.02, 0.14), int(random.integers(2, 4)))
    shelf = [box((-x, x), (-y, y), (0.12, 0.14))] if random.random() < 0.6 else []
    return _cabinet(random, x, y, height, height - random.uniform(0.12, 0.22), 1) + shelf


def _upholstered(random: Generator, x: float, seats: int) -> Parts:
    y, lift, seat, back, arm, arm_top = random.uniform(
        (0.33, 0.03, 0.38, 0.7, 0.07, 0.52), (0.48, 0.14, 0.48, 1, 0.22, 0.68)
    )
    parts = [*_legs(random, x, y, lift), box((-x, x), (-y, y), (lift, seat - 0.12))]
    parts.append(box((-x, x), (y - 0.12, y), (lift, back - 0.06)))
    edges = np.linspace(-x, x, seats + 1)
    for span in pairwise(edges):
        parts += [cushion(span, (-y, y - 0.15), (seat - 0.12, seat)), cushion(span, (y - 0.28, y - 0.08), (seat, back))]
    if random.random() < 0.85:
        parts += [cushion((at, at + arm), (-y, y), (lift, arm_top)) for at in (-x - arm, x)]
    return parts


def sofa(random: Generator) -> Parts:
    x = random.uniform(0.45, 1.15)
    parts = _upholstered(random, x, 2 + (x > 0.8))
    if x > 0.8 and random.random() < 0.4:  # a chaise at one end
        parts.append(cushion((x / 3, x), (-1.1, -0.3), (0.02, 0.42)))
    return parts


def table(random: Generator) -> Parts:
    x, y, height, thick = random.uniform((0.28, 0.25, 0.4, 0.02), (0.95, 0.5, 0.8, 0.06))
    if random.random() < 0.3:  # round, on one foot
        foot = lathe([(0.6 * y, 0), (0.55 * y, 0.03), (0.05, 0.08), (0.04, height)], 16)
        return [foot, lathe([(1.2 * y, height), (1.2 * y, height + thick)], 28)]
    parts = [box((-x, x), (-y, y), (height, height + thick)), *_legs(random, x - 0.03, y - 0.03, height)]
    if random.random() < 0.5:
        parts.append(box((0.04 - x, x - 0.04), (0.04 - y, y - 0.04), (height - random.uniform(0.05, 0.12), height)))
    if random.random() < 0.2:
        parts.append(box((0.04 - x, x - 0.04), (0.04 - y, y - 0.04), (0.14, 0.16)))
    return parts


def toilet(random: Generator) -> Parts:
    x, y, rim, foot, tank = random.uniform((0.17, 0.22, 0.36, 0.5, 0.3), (0.21, 0.3, 0.44, 0.85, 0.48))
    profile = [(foot, 0), (0.9 * foot, 0.4), (0.97, 0.8), (1, 1), (1.05, 1), (1.05, 1.06), (0.7, 1.06), (0.4, 0.55)]
    parts = [placed(lathe(profile, 24, random.uniform(2, 3)), 0, (x, y, rim))]
    parts.append(cushion((-0.6 * x, 0.6 * x), (0.3 * y, y + 0.17), (0, rim)))
    if random.random() < 0.85:
        parts.append(cushion((-1.1 * x, 1.1 * x), (y, y + 0.19), (rim, rim + tank)))
        parts.append(box((-1.13 * x, 1.13 * x), (y - 0.005, y + 0.195), (rim + tank, rim + tank + 0.025)))
    lid = placed(lathe([(1, 0), (0.95, 0.02)], 24), (0, -0.95 * y, 0), (x, 0.95 * y, 1))
    return [*parts, placed(lid.rotated((1, 0, 0), random.choice([0, -88, -88])), (0, y - 0.04, 1.06 * rim))]


FURNITURE: dict[str, Callable[[Generator], Parts]] = {
    make.__name__: make for make in (bathtub, bed, chair, desk, dresser, monitor, night_stand, sofa, table, toilet)
}
