"""OFF and OBJ. trimesh reads a cut-off OFF file without complaint, and regroups an OBJ file's vertices."""

import codecs
import re
from pathlib import Path

import numpy as np

from shapecore.reading.polygons import triangulate
from shapecore.reading.scanner import scan
from shapecore.shape import ShapeError

# Comments, then the keyword. ModelNet40 glues the counts to it, as in "OFF3514 3546 0".
OFF_HEADER = re.compile(rb"(?:\xef\xbb\xbf)?(?:\s|#[^\r\n]*+)*+(?:(?:ST)?C?N?OFF)?", re.IGNORECASE)


def read_off(path: Path) -> tuple[np.ndarray, np.ndarray]:
    text = path.read_bytes()
    header = OFF_HEADER.match(text)
    numbers, starts = scan(text, header.end() if header else 0)
    counts = numbers[: starts[:2][-1]]
    if len(counts) not in (2, 3) or (counts < 0).any() or (counts % 1).any():
        raise ShapeError("the header does not give the numbers of vertices and faces")
    n, m, edges = (*map(int, counts), 0)[:3]
    lines = len(starts) - 2
    if lines not in (n + m, n + m + edges):
        cause = "the file is cut short" if lines < n + m else "the file is too long"
        raise ShapeError(f"{cause}: its header gives {n:,} vertices and {m:,} faces, but {lines:,} lines follow")
    vertices = _coordinates(numbers, starts[1 : n + 2])
    faces = starts[n + 1 : n + m + 2]
    sides = numbers[faces[:-1]]
    if ((sides < 0) | (sides >= np.diff(faces)) | (sides != np.floor(sides))).any():
        raise ShapeError("a face lists fewer vertices than it declares")
    return vertices, triangulate(vertices, numbers, faces[:-1] + 1, sides.astype(np.int64))


def read_obj(path: Path) -> tuple[np.ndarray, np.ndarray]:
    text = b"\n" + path.read_bytes().removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    text = text.replace(b"\\\n", b" ")  # continued lines
    # Keep every line in its place, so that errors give the file's own line numbers.
    text = re.sub(rb"\n(?![ \t]*[vVfF][ \t])[^\n]+", b"\n", text)
    text = re.sub(rb"/[-\d/]*", b"", text)  # texture and normal numbers
    numbers, starts = scan(_tagged(text)[1:])
    is_face = numbers[starts[:-1]] == 1
    first, lengths = starts[:-1] + 1, np.diff(starts) - 1
    if is_face.all():
        raise ShapeError("there is no vertex (a line that starts with 'v'), so this is not an OBJ file")
    if (lengths < 3).any():
        raise ShapeError("a vertex or a face has fewer than three numbers; is the file cut short?")
    vertices = numbers[first[~is_face, None] + np.arange(3)]
    # Vertex numbers count from 1, or backwards from the last vertex so far.
    indices = np.where(numbers < 0, numbers + np.repeat(np.cumsum(~is_face), lengths + 1), numbers - 1)
    return vertices, triangulate(vertices, indices, first[is_face], lengths[is_face])


def _tagged(text: bytes) -> bytes:
    """Turn the keywords into numbers: 0 starts a vertex, and 1 a face."""
    return re.sub(rb"\n[ \t]*[fF]", b"\n1", re.sub(rb"\n[ \t]*[vV]", b"\n0", text))


def _coordinates(numbers: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """The first three numbers of each line; colours and normals may follow them."""
    lengths = np.diff(starts)
    if (lengths < 3).any():
        raise ShapeError(f"vertex {np.argmax(lengths < 3)} has fewer than three coordinates")
    if (lengths == 3).all():
        return numbers[starts[0] : starts[-1]].reshape(-1, 3)
    return numbers[starts[:-1, None] + np.arange(3)]
