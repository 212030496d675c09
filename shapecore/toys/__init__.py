"""Generated shapes: the book's running examples, and the `toy` data set. None of them is from ModelNet."""

import zlib
from functools import cache

import numpy as np

from shapecore.projection import check_choice
from shapecore.shape import Shape
from shapecore.toys.furniture import FURNITURE
from shapecore.toys.parts import cone, cube, cylinder, join, sphere, torus
from shapecore.toys.vehicles import airplane, car

SOLIDS = {make.__name__: make for make in (cube, cylinder, cone, sphere, torus)}
OBJECTS = FURNITURE | {"airplane": airplane, "car": car}
TRAIN, TEST = 32, 10  # shapes of each class


def toy(name: str, seed: int = 0) -> Shape:
    """A piece of furniture of one of ModelNet10's classes, an airplane, a car, or an analytic solid."""
    check_choice("name", name, (*OBJECTS, *SOLIDS))
    if name in SOLIDS:
        return SOLIDS[name]()
    random = np.random.default_rng([zlib.crc32(name.encode()), seed])
    parts = OBJECTS[name](random)
    # Modellers add parts in no fixed order, and CNN-SVM sees that order.
    return join([parts[k] for k in random.permutation(len(parts))])


@cache
def toy_set() -> list[tuple[str, str, str, Shape]]:
    """Name, class, split and shape of the `toy` data set. Each shape is turned by up to 12 degrees about z."""
    random = np.random.default_rng(0)
    return [
        (
            f"toy_{label}_{seed:02}",
            label,
            "train" if seed < TRAIN else "test",
            toy(label, seed).rotated((0, 0, 1), random.uniform(-12, 12)),
        )
        for label in FURNITURE
        for seed in range(TRAIN + TEST)
    ]
