"""File to `Shape`. Vertices keep the file's order, because CNN-SVM's images depend on it."""

import warnings
from collections.abc import Callable
from importlib import import_module
from os import PathLike
from pathlib import Path

import numpy as np

from shapecore.shape import Shape, ShapeError

MAX_BYTES = 8 * 2**30

# Modules are imported on first use: trimesh and pandas take longer to import than most files take to read.
READERS = {
    ".off": ("text_meshes", "read_off"),
    ".obj": ("text_meshes", "read_obj"),
    ".stl": ("stl", "read_stl"),
    ".ply": ("ply", "read_ply"),
    ".glb": ("gltf", "read_gltf"),
    ".gltf": ("gltf", "read_gltf"),
    ".npy": ("points", "read_npy"),
    ".pcd": ("points", "read_pcd"),
    ".xyz": ("point_tables", "read_table"),
    ".txt": ("point_tables", "read_table"),
    ".csv": ("point_tables", "read_table"),
}

# Quarter turns (never mirrorings) that bring each axis to z: the columns to take, and their signs.
TO_Z_UP = {"x": ([2, 1, 0], [-1, 1, 1]), "y": ([0, 2, 1], [1, -1, 1]), "z": ([0, 1, 2], [1, 1, 1])}


def load(path: str | PathLike[str], up: str | None = None) -> Shape:
    """Read a mesh or a point cloud. `up` is the file's vertical axis: "y" for glTF, otherwise "z".

    The shape is always Z up. A bad file raises `ShapeError`, with the file's name and the cause.
    """
    path = Path(path).expanduser()
    up = (up or ("y" if path.suffix.lower() in (".glb", ".gltf") else "z")).lower()
    if up not in TO_Z_UP:
        raise ValueError(f"up must be 'x', 'y' or 'z', not {up!r}")
    try:
        vertices, faces = _reader(path)(path)
        if not len(faces):
            vertices = _without_missed_returns(vertices, path)
        if up != "z":
            columns, signs = TO_Z_UP[up]
            vertices = vertices[:, columns] * signs
        return Shape(vertices, faces)
    except ShapeError as error:
        raise ShapeError(f"{path}: {error}") from None
    except OSError as error:
        raise ShapeError(f"{path}: {error.strerror or error}") from None
    except MemoryError:
        raise
    except Exception as error:  # other libraries' parsers fail on damaged files in every possible way
        cause = " ".join(str(error).split())[:120]
        raise ShapeError(f"{path}: not a readable {path.suffix[1:].upper()} file ({cause})") from error


def _reader(path: Path) -> Callable[[Path], tuple[np.ndarray, np.ndarray]]:
    size = path.stat().st_size
    if path.suffix.lower() not in READERS:
        raise ShapeError(f"unknown kind of file; the known ones are {', '.join(READERS)}")
    if not size:
        raise ShapeError("the file is empty")
    if size > MAX_BYTES:
        raise ShapeError(f"the file is larger than the limit of {MAX_BYTES // 2**30} GiB")
    module, function = READERS[path.suffix.lower()]
    return getattr(import_module(f"{__name__}.{module}"), function)


def _without_missed_returns(points: np.ndarray, path: Path) -> np.ndarray:
    """Scanners write NaN where a beam hit nothing."""
    if np.isfinite(points).all():
        return points
    finite = np.isfinite(points).all(axis=1)
    warnings.warn(f"{path}: left out {np.sum(~finite)} points that are not finite", stacklevel=3)
    return points[finite]
