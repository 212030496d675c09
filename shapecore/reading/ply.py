"""PLY. trimesh cannot read a binary file that mixes triangles and quads, as Blender's exports do."""

import re
from dataclasses import dataclass, field
from pathlib import Path

import numba
import numpy as np

from shapecore.reading.points import NO_FACES
from shapecore.reading.polygons import triangulate
from shapecore.reading.scanner import scan
from shapecore.shape import ShapeError, check_counts

OLD_TYPES = {"char": "i1", "uchar": "u1", "short": "i2", "ushort": "u2", "int": "i4", "uint": "u4", "float": "f4"}
ORDERS = {"ascii": "", "binary_little_endian": "<", "binary_big_endian": ">"}


@dataclass
class Element:
    """A table of `rows`. A property has one type or, if it is a list, those of its length and of its items."""

    name: str
    rows: int
    properties: dict[str, list[np.dtype]] = field(default_factory=dict)


def read_ply(path: Path) -> tuple[np.ndarray, np.ndarray]:
    order, elements, start = _header(path)
    # The cells are a binary file's bytes, or a text file's numbers.
    cells = np.fromfile(path, np.uint8, offset=start) if order else scan(path.read_bytes(), start)[0]
    vertices, polygons, at = np.empty((0, 3)), None, 0
    for element in (each for each in elements if each.rows):
        sizes = [[kind.itemsize if order else 1 for kind in kinds] for kinds in element.properties.values()]
        end = at + element.rows * sum(each[0] for each in sizes)  # or more, if it has lists
        if has_lists := any(len(each) > 1 for each in sizes):
            corners = [element.name == "face" and name.startswith("vertex_ind") for name in element.properties]
            layout = np.array([(each[0], sum(each[1:]), wanted) for each, wanted in zip(sizes, corners, strict=True)])
            if end <= len(cells):
                indices, sides, end = _walk(cells, at, element.rows, layout, order == ">")
                polygons = (indices, np.cumsum(sides) - sides, sides) if any(corners) else polygons
        if end > len(cells):
            raise ShapeError(f"the file is cut short: its header gives a {element.name} count of {element.rows:,}")
        if element.name == "vertex":
            if has_lists or not element.properties.keys() >= set("xyz"):
                raise ShapeError("its vertices must have the properties x, y and z, and no lists")
            row = [(name, order + kind.char if order else "d") for name, [kind] in element.properties.items()]
            vertices = np.stack([cells[at:end].view(row)[name] for name in "xyz"], axis=1, dtype=np.float64)
        at = end
    if cells[at:].tobytes().strip() if order else at < len(cells):
        raise ShapeError("the file is too long: it holds more than its header gives")
    del cells
    return vertices, triangulate(vertices, *polygons) if polygons else NO_FACES


def _header(path: Path) -> tuple[str, list[Element], int]:
    """The byte order, or "" for text; the elements; and where they start."""
    with path.open("rb") as file:
        head = re.match(rb"(?is)(?:\xef\xbb\xbf)?\s*ply\s.*?[\r\n]\s*end_header[ \t]*(\r\n|\r|\n)", file.read(2**20))
    form = head and re.search(rb"(?i)[\r\n]\s*format\s+(ascii|binary_little_endian|binary_big_endian)", head[0])
    if not head or not form:
        raise ShapeError("there is no PLY header, with a format and an end")
    elements: list[Element] = []
    for line in head[0].lower().splitlines():
        match line.decode(errors="replace").split():
            case ["element", name, rows] if rows.isdecimal():
                check_counts(**{f"{name} rows": int(rows)})
                elements.append(Element(name, int(rows)))
            case ["property", "list", length, item, name] if elements:
                elements[-1].properties[name] = [_type(length), _type(item)]
            case ["property", kind, name] if elements:
                elements[-1].properties[name] = [_type(kind)]
            case ["element" | "property", *_] as words:
                raise ShapeError(f"its header has the line {' '.join(words)[:60]!r}")
    return ORDERS[form[1].lower().decode()], elements, head.end()


def _type(name: str) -> np.dtype:
    if name not in OLD_TYPES and not re.fullmatch(r"double|u?int(8|16|32|64)|float(16|32|64)", name):
        raise ShapeError(f"its header has the unknown type {name[:30]!r}")
    return np.dtype(OLD_TYPES.get(name, name))


@numba.njit(cache=True, nogil=True)
def _walk(
    cells: np.ndarray, at: int, rows: int, layout: np.ndarray, big_endian: bool
) -> tuple[np.ndarray, np.ndarray, int]:
    """The items of the wanted lists, how many each row has, and where the rows end, or would if `cells` were longer.

    `layout` gives each property's size in cells, its items' size if it is a list, and whether it is wanted.
    """
    room = 0
    for _, item, wanted in layout:
        room += (len(cells) - at) // item if wanted and item else 0
    items, sides, count = np.empty(room), np.zeros(rows, np.int64), 0
    for row in range(rows):
        for k in range(len(layout)):
            size, item = layout[k, 0], layout[k, 1]
            length = _whole(cells, at, size, big_endian) if item and at + size <= len(cells) else 0.0
            at += size
            if not 0 <= length * item <= len(cells) - at:
                return items, sides, len(cells) + 1
            for _ in range(int(length) * layout[k, 2]):
                items[count], count, at = _whole(cells, at, item, big_endian), count + 1, at + item
                sides[row] += 1
            at += int(length) * item * (1 - layout[k, 2])
    return items[:count], sides, at


@numba.njit(inline="always")
def _whole(cells: np.ndarray, at: int, size: int, big_endian: bool) -> float:
    value = 0.0
    for k in range(size):
        value = 256 * value + cells[at + (k if big_endian else size - 1 - k)]
    return value
