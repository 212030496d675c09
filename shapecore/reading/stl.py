"""STL. It has no list of vertices, so they are the triangles' corners, in order."""

import re
from pathlib import Path

import numpy as np

from shapecore.reading.scanner import scan_keywords
from shapecore.shape import ShapeError, check_counts

HEADER = 84
TRIANGLE = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("colour", "<u2")])


def read_stl(path: Path) -> tuple[np.ndarray, np.ndarray]:
    size = path.stat().st_size
    with path.open("rb") as file:
        promised = int.from_bytes(file.read(HEADER)[80:], "little")
        file.seek(max(size - 4096, 0))
        is_text = re.search(rb"end ?solid[^\r\n]*[\s\0\x1a]*\Z", file.read(), re.IGNORECASE)
    # A binary file may begin with "solid" too, so its length decides. Text there would promise over 7 GB.
    if promised and size >= HEADER + TRIANGLE.itemsize * promised:
        check_counts(vertices=3 * promised)
        corners = np.fromfile(path, TRIANGLE, promised, offset=HEADER)["corners"].reshape(-1, 3)
    elif is_text:
        corners = _written_corners(*scan_keywords(path.read_bytes(), b"vertex", b"endloop"))
    else:
        raise ShapeError("the file is cut short, or is not an STL file")
    return corners, np.arange(len(corners)).reshape(-1, 3)


def _written_corners(numbers: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Each triangle is three lines of a 0 and three coordinates, and then a line of just a 1."""
    lengths = np.diff(starts)
    if len(lengths) % 4 or (lengths.reshape(-1, 4) != [4, 4, 4, 1]).any():
        raise ShapeError("a facet is not three vertices of three coordinates each")
    return numbers.reshape(-1, 13)[:, :12].reshape(-1, 3, 4)[:, :, 1:].reshape(-1, 3)
