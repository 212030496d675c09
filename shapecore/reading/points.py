"""Point clouds: NPY and PCD."""

import io
import re
from pathlib import Path

import numpy as np

from shapecore.shape import ShapeError, check_counts

NO_FACES = np.empty((0, 3), np.int64)


def read_npy(path: Path) -> tuple[np.ndarray, np.ndarray]:
    array = np.lib.format.open_memmap(path, "r")  # refuses pickles, and headers that promise too much
    if array.dtype.kind not in "iuf" or array.ndim != 2 or array.shape[1] < 3:
        raise ShapeError(f"expected a row of x, y, z for each point, not {array.shape} {array.dtype}")
    if array.shape[1] > 16:
        raise ShapeError(f"the array is {array.shape}, but each point must be a row; is it transposed?")
    check_counts(points=len(array))
    return np.array(array[:, :3]), NO_FACES


def read_pcd(path: Path) -> tuple[np.ndarray, np.ndarray]:
    from pypcd4 import PointCloud

    with path.open("rb") as file:
        head = re.match(rb"(?s)(.*?)[\r\n]\s*DATA\s+(\w+)", file.read(2**16))
    if not head:
        raise ShapeError("there is no PCD header, with a DATA line at its end")
    counts = re.findall(rb"(?i)(?:POINTS|COUNT)([ \t\d]+)", re.sub(rb"#[^\r\n]*", b"", head[1]))
    promised = max(map(int, re.findall(rb"\d+", b" ".join(counts))), default=0)
    check_counts(points=promised)
    if promised > 10 * path.stat().st_size:  # more than its compression can hold
        raise ShapeError(f"the file is cut short: its header gives a count of {promised:,}")
    data = path.read_bytes()
    if head[2] == b"ascii" and any(gap in data for gap in (b"\t", b"\r", b"  ", b" \n", b"\n ")):
        data = b"\n".join(b" ".join(line.split()) for line in data.splitlines())  # pypcd4 wants single spaces
    cloud = PointCloud.from_fileobj(io.BytesIO(data))  # type: ignore[arg-type]
    points = cloud.numpy(("x", "y", "z"))
    if len(points) != cloud.metadata.points:
        raise ShapeError(f"the header gives {cloud.metadata.points:,} points, but the file holds {len(points):,}")
    return points, NO_FACES
