"""Shapes and files that the tests make for themselves."""

import shlex

import numpy as np
from hypothesis import settings, strategies
from typer.testing import CliRunner

from shapecore import Shape
from shapecore.cli import app
from shapecore.toys import toy

seeded = settings(max_examples=25, deadline=None, derandomize=True, database=None)
seeds = strategies.integers(0, 2**32 - 1)


def command(line):
    return CliRunner().invoke(app, shlex.split(line), catch_exceptions=False)


def soup(seed, faces=20):
    """Unconnected triangles in general position."""
    random = np.random.default_rng(seed)
    return Shape(random.normal(size=(3 * faces, 3)) * random.uniform(0.3, 2, 3), np.arange(3 * faces).reshape(-1, 3))


def rows(array, start="", separator=" "):
    return "".join(start + separator.join(map(repr, row)) + "\n" for row in array.tolist())


def off_text(shape):
    return f"OFF\n{len(shape.vertices)} {len(shape.faces)} 0\n" + rows(shape.vertices) + rows(shape.faces, "3 ")


def obj_text(shape):
    return rows(shape.vertices, "v ") + rows(shape.faces + 1, "f ")


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def write_classes(root, classes=("chair", "monitor", "table"), train=8, test=3):
    """Generated meshes in ModelNet's layout."""
    for label in classes:
        for k in range(train + test):
            write(root / label / ("train" if k < train else "test") / f"{label}_{k:04}.off", off_text(toy(label, k)))
    return root
