"""OFF and OBJ. trimesh reads a cut-off OFF file without complaint, and regroups an OBJ file's vertices."""

import re
from pathlib import Path

import numpy as np

from shapecore.reading.polygons import triangulate
from shapecore.reading.scanner import scan, scan_keywords, triples
from shapecore.shape import ShapeError, check_counts

# The keyword and the line of counts, among comments. ModelNet40 glues the two, as in "OFF3514 3546 0".
GAP = rb"(?:\s|#[^\r\n]*+)*+"
OFF_HEADER = re.compile(rb"(?:\xef\xbb\xbf)?%b(?:(?:ST)?C?N?OFF)?%b([^\r\n]*)" % (GAP, GAP), re.IGNORECASE)


def read_off(path: Path) -> tuple[np.ndarray, np.ndarray]:
    with path.open("rb") as file:
        header = OFF_HEADER.match(file.read(2**16))
    assert header  # every part of it may be empty
    counts = scan(header[0], header.start(1))[0].tolist()
    if len(counts) not in (2, 3) or not all(count >= 0 and count.is_integer() for count in counts):
        raise ShapeError("the header does not give the numbers of vertices and faces")
    n, m, edges = (*map(int, counts), 0)[:3]
    check_counts(vertices=n, faces=m)
    numbers, starts = scan(path.read_bytes(), header.end())
    lines = len(starts) - 1
    if lines not in (n + m, n + m + edges):
        cause = "the file is cut short" if lines < n + m else "the file is too long"
        raise ShapeError(f"{cause}: its header gives {n:,} vertices and {m:,} faces, but {lines:,} lines follow")
    if (short := np.diff(starts[: n + 1]) < 3).any():
        raise ShapeError(f"vertex {np.argmax(short)} has fewer than three coordinates")
    vertices, faces = triples(numbers, starts[:n]), starts[n : n + m + 1]  # colours and normals may follow
    sides = numbers[faces[:-1]]
    if ((sides < 0) | (sides >= np.diff(faces)) | (sides != np.floor(sides))).any():
        raise ShapeError("a face lists fewer vertices than it declares")
    sides = sides.astype(np.int64)
    return vertices, triangulate(vertices, numbers[1:], faces[:-1], sides)


def read_obj(path: Path) -> tuple[np.ndarray, np.ndarray]:
    numbers, starts = scan_keywords(path.read_bytes(), b"v", b"f")
    is_face, lengths = numbers[starts[:-1]] == 1, np.diff(starts) - 1
    if is_face.all():
        raise ShapeError("there is no vertex (a line that starts with 'v'), so this is not an OBJ file")
    if (lengths < 3).any():
        raise ShapeError("a vertex or a face has fewer than three numbers; is the file cut short?")
    vertices, first = triples(numbers[1:], starts[:-1][~is_face]), starts[:-1][is_face]
    # Vertex numbers count from 1, or backwards from the last vertex so far.
    backwards = np.flatnonzero((numbers < 0) & np.repeat(is_face, lengths + 1))
    if len(backwards):
        numbers[backwards] += 1 + np.cumsum(~is_face)[np.searchsorted(starts, backwards, "right") - 1]
    numbers -= 1
    return vertices, triangulate(vertices, numbers[1:], first, lengths[is_face])
