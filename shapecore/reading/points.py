"""Point clouds: NPY, PCD, and tables of text."""

import csv
import io
import re
from pathlib import Path

import numpy as np

from shapecore.shape import ShapeError

NO_FACES = np.empty((0, 3), np.int64)
NUMBER = r"""["']?(?:[-+]?(?:\d++(?:[.,]\d+)?\.?|\.\d+)(?:e[-+]?\d+)?|nan)["']?"""
# A line that has three numbers in a row, perhaps after a name. Titles and headers come before the first.
FIRST_ROW = re.compile(
    rf"^(?:[^\s,;|#/]*+[ \t,;|]++)??{NUMBER}(?:[ \t,;|]++{NUMBER}){{2}}(?:[ \t,;|].*)?$", re.I | re.M
)
COLUMN = r"(?:(?:pos|position|point|points|coord)[ _.:]?)?{axis}(?:[ _(\[/].*)?|points[:_]{number}"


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


def read_table(path: Path) -> tuple[np.ndarray, np.ndarray]:
    """A row for each point. The columns named x, y and z count, or else the first three."""
    import pandas

    text = path.read_text("utf-8-sig", errors="replace")
    text = re.sub(r"\A,0,1,2\b.*", ",x,y,z", text, count=1)  # how pandas heads a saved array
    first = FIRST_ROW.search(text)
    if not first:
        raise ShapeError("no line has three numbers, so this is not a table of points")
    above = [line for line in text[: first.start()].split("\n") if re.search(r"\w", line)]
    separator = _separator(first[0])
    cells = _cells(first[0], separator)
    columns = _coordinate_columns(above[-1] if above else "", separator, cells)
    # Decimal commas: all commas if they don't separate, and those in quotes if they do.
    body = text[first.start() :]
    body = re.sub(r'("-?\d+),(\d)', r"\1.\2", body) if separator == "," else body.replace(",", ".")
    table = pandas.read_csv(
        io.StringIO(body), sep=separator, header=None, names=range(len(cells)), usecols=columns, index_col=False,
        comment="#", skipinitialspace=True, keep_default_na=False, na_values=[""], low_memory=False,
    )[columns].dropna(how="all")  # fmt: skip
    if table.isna().any(axis=None):
        row = np.argmax(table.isna().any(axis=1))
        raise ShapeError(f"point {row + 1} has fewer than three coordinates; is the file cut short?")
    try:
        return table.to_numpy(float), NO_FACES
    except ValueError as error:
        raise ShapeError(f"a coordinate is not a number ({error})") from None


def _separator(row: str) -> str:
    """Commas separate cells unless something else does, in which case they are decimal marks."""
    if mark := re.search("[;|]", row):
        return mark[0]
    if re.search(r'[\w"]\s+[-+."\dnN]', row):
        return "\t" if re.fullmatch(r"\t*(?:[^\s]+\t)+[^\s]*\t*", row.strip(" ")) else r"\s+"
    return ","


def _cells(line: str, separator: str) -> list[str]:
    cells = line.split() if separator == r"\s+" else next(csv.reader([line], delimiter=separator), [])
    return [cell.strip("\"' ") for cell in cells]


def _coordinate_columns(header: str, separator: str, cells: list[str]) -> list[int]:
    names = _cells(header.lstrip("#/").lower(), separator)
    # "X", "x (mm)", "pos_x" and ParaView's "Points:0" all name x; "nx" and "normal_x" do not.
    named = [
        [k for k, name in enumerate(names) if re.fullmatch(COLUMN.format(axis=axis, number=number), name)]
        for number, axis in enumerate("xyz")
    ]
    if all(named):
        return [found[0] for found in named]
    if len(names) == len(cells) > 3 and cells[0] and names[0] in ("", "id", "index"):
        return [1, 2, 3]  # a saved data frame, with its index
    if separator == "," and re.fullmatch(r"(-?\d+,\d+,){3}", ",".join(cells) + ",") and len(cells) == 6:
        raise ShapeError("commas may be both separators and decimal marks here; if not, add the header x,y,z")
    return [k for k, cell in enumerate(cells) if re.fullmatch(NUMBER, cell, re.I)][:3]
