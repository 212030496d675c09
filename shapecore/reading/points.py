"""Point clouds: NPY, PCD, and tables of text."""

from pathlib import Path

import numpy as np

from shapecore.shape import ShapeError

NO_FACES = np.empty((0, 3), np.int64)


def read_npy(path: Path) -> tuple[np.ndarray, np.ndarray]:
    array = np.lib.format.open_memmap(path, "r")  # refuses pickles, and headers that promise too much
    if array.dtype.kind not in "iuf" or array.ndim != 2 or array.shape[1] < 3:
        raise ShapeError(f"expected a row of x, y, z for each point, not {array.shape} {array.dtype}")
    if array.shape[1] > 16:
        raise ShapeError(f"the array is {array.shape}, but each point must be a row; is it transposed?")
    return np.array(array[:, :3]), NO_FACES
