"""Point clouds: NPY and PCD."""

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


def read_pcd(path: Path) -> tuple[np.ndarray, np.ndarray]:
    from pypcd4 import PointCloud

    cloud = PointCloud.from_path(path)
    points = cloud.numpy(("x", "y", "z"))
    if len(points) != cloud.metadata.points:
        raise ShapeError(f"the header gives {cloud.metadata.points:,} points, but the file holds {len(points):,}")
    return points, NO_FACES
