"""What the benchmarks share: the command, a generated mesh of any size, and writing a table for the book."""

import resource
import sys
from pathlib import Path
from typing import Any

import numpy as np

from shapecore import Shape
from shapecore.records import provenance
from shapecore.tables import as_markdown

ROOT = Path(__file__).resolve().parents[1]
BIN = Path(sys.executable).parent
ORIGIN = provenance()

Row = dict[str, Any]


def sheet(side: int) -> Shape:
    """A wavy sheet of `side` by `side` vertices, with nearly twice as many faces."""
    y, x = np.divmod(np.arange(side * side), side)
    k = np.flatnonzero((x < side - 1) & (y < side - 1))
    faces = np.r_[np.c_[k, k + 1, k + side], np.c_[k + 1, k + side + 1, k + side]]
    return Shape(np.c_[x, y, side * np.sin(9 * x / side + 5 * y / side) / 4] / side, faces)


def peak(usage: resource.struct_rusage) -> str:
    """A process's peak memory in MB."""
    return f"{usage.ru_maxrss * (1 if sys.platform == 'darwin' else 1024) / 1e6:,.0f}"


def figure(value: float) -> str:
    """Two significant digits, or all the whole ones."""
    return f"{value:,.{max(1 - int(np.floor(np.log10(value))), 0)}f}"


def shown(row: Row) -> Row:
    print(*row.values(), sep=" | ", flush=True)
    return row


def write_table(name: str, rows: list[Row], note: str = "") -> None:
    """Write `book/reference/<name>-table.md`, with the hardware and the commit."""
    where = "Measured on {cores} cores of an {processor}, under {system}".format(**ORIGIN["hardware"])
    commit = ORIGIN["commit"][:7] + ORIGIN["commit"][40:]
    text = f"{as_markdown(rows)}\n\n{where}, at commit {commit}{note}.\n"
    (ROOT / "book" / "reference" / f"{name}-table.md").write_text(text, "utf-8")
