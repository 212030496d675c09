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
NO_LINES = np.empty(0, np.int64)
CORNERS, OTHER = 3, -1  # what a property holds, if not x (0), y (1) or z (2)


@dataclass
class Element:
    """A table of `rows`. A property has one type or, if it is a list, those of its length and of its items."""

    name: str
    rows: int
    properties: list[tuple[str, list[np.dtype]]] = field(default_factory=list)

    def roles(self) -> list[int]:
        """What each property holds."""
        roles = [OTHER] * len(self.properties)
        singles = {name: k for k, (name, kinds) in enumerate(self.properties) if len(kinds) == 1}
        lists = {name: k for k, (name, kinds) in enumerate(self.properties) if len(kinds) == 2}
        if self.name == "vertex":
            if not singles.keys() >= set("xyz"):
                raise ShapeError("its vertices lack x, y or z")
            roles[singles["x"]], roles[singles["y"]], roles[singles["z"]] = range(3)
        elif self.name == "face":
            named = [k for name, k in lists.items() if re.search("ind(ex|ices)", name)]
            if not named or self.properties[named[0]][1][1].kind == "f":
                raise ShapeError("its faces have no list of vertex indices")
            roles[named[0]] = CORNERS
        elif self.name == "tristrips":
            raise ShapeError("it has triangle strips; export it with plain faces")
        return roles


def read_ply(path: Path) -> tuple[np.ndarray, np.ndarray]:
    order, elements, start = _header(path)
    # The cells are a binary file's bytes or a text file's numbers. Only text has lines.
    cells, lines = (np.fromfile(path, np.uint8, offset=start), NO_LINES) if order else scan(path.read_bytes(), start)
    vertices, polygons, at = np.empty((0, 3)), None, 0
    for element in (each for each in elements if each.rows and each.properties):
        roles = element.roles()
        sizes = [[kind.itemsize if order else 1 for kind in kinds] for _, kinds in element.properties]
        layout = np.array([(each[0], sum(each[1:]), role) for each, role in zip(sizes, roles, strict=True)])
        whole = element.rows <= ((len(cells) - at) // layout[:, 0].sum() if order else len(lines) - 1)
        if whole:
            places, indices, sides, at = _walk(cells, at, lines, element.rows, layout, order == ">")
        if not whole or at < 0:
            raise ShapeError(f"the file or a row is cut short: its header gives {element.rows:,} {element.name} rows")
        lines = lines[element.rows :]
        if CORNERS in roles:
            polygons = indices, np.cumsum(sides) - sides, sides
        if element.name == "vertex":
            kinds = [order + element.properties[roles.index(k)][1][0].char for k in range(3)]
            columns = [(_at_each_byte(cells, kinds[k]) if order else cells)[places[k]] for k in range(3)]
            vertices = np.stack(columns, axis=1, dtype=np.float64)
            del columns
    if cells[at:].tobytes().strip() if order else len(lines) > 1:
        raise ShapeError("the file is too long: it holds more than its header gives")
    del cells
    return vertices, triangulate(vertices, *polygons) if polygons else NO_FACES


def _at_each_byte(cells: np.ndarray, kind: str) -> np.ndarray:
    """A view whose item k is the number that starts at byte k."""
    return np.ndarray(len(cells) - np.dtype(kind).itemsize + 1, kind, cells.data, strides=[1])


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
                elements[-1].properties.append((name, [_type(length), _type(item)]))
            case ["property", kind, name] if elements:
                elements[-1].properties.append((name, [_type(kind)]))
            case ["element" | "property", *_] as words:
                raise ShapeError(f"its header has the line {' '.join(words)[:60]!r}")
    return ORDERS[form[1].lower().decode()], elements, head.end()


def _type(name: str) -> np.dtype:
    if name not in OLD_TYPES and not re.fullmatch(r"double|u?int(8|16|32|64)|float(16|32|64)", name):
        raise ShapeError(f"its header has the unknown type {name[:30]!r}")
    return np.dtype(OLD_TYPES.get(name, name))


@numba.njit(cache=True, nogil=True)
def _walk(
    cells: np.ndarray, at: int, lines: np.ndarray, rows: int, layout: np.ndarray, big_endian: bool
) -> tuple[np.ndarray, np.ndarray, np.ndarray, int]:
    """Where each x, y and z is, (3, rows); all the corners; how many each row has; and the end, or -1 if cut short.

    `layout` gives each property's size in cells, its items' size if it is a list, and its role.
    """
    room, coordinates = 0, 0
    for _, item, role in layout:
        room += (len(cells) - at) // item if role == CORNERS else 0
        coordinates += 0 <= role < CORNERS
    places, corners = np.empty((coordinates, rows), np.int64), np.empty(room)
    sides, count, end = np.zeros(rows, np.int64), 0, len(cells)
    for row in range(rows):
        if len(lines):
            at, end = lines[row], lines[row + 1]
        for k in range(len(layout)):
            size, item, role = layout[k, 0], layout[k, 1], layout[k, 2]
            length = _whole(cells, at, size, big_endian) if item and at + size <= end else 0.0
            if not 0 <= length * item <= end - at - size:
                return places, corners, sides, -1
            if role == CORNERS:
                sides[row] = length
                for corner in range(sides[row]):
                    corners[count + corner] = _whole(cells, at + size + corner * item, item, big_endian)
                count += sides[row]
            elif role != OTHER:
                places[role, row] = at
            at += size + int(length) * item
    return places, corners[:count], sides, at


@numba.njit(inline="always")
def _whole(cells: np.ndarray, at: int, size: int, big_endian: bool) -> float:
    value = 0.0
    for k in range(size):
        value = 256 * value + cells[at + (k if big_endian else size - 1 - k)]
    return value
