"""What the benchmarks share: a generated mesh of any size, a timed process, and writing a table for the book."""

import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from shapecore import Shape
from shapecore.datasets.modelnet import find_modelnet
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


def ratio_row(work: str, beside: str, seconds: Sequence[float], target: float, outputs: str) -> Row:
    ours, theirs = (f"{figure(each)}\xa0s" if each >= 1 else f"{figure(1000 * each)}\xa0ms" for each in seconds)
    times = {"Ours": ours, "Theirs": theirs, "Ratio": f"**{seconds[1] / seconds[0]:.1f}**"}
    return shown({"Work": work, "Beside": beside, **times, "Target": target, "Outputs": outputs})


def from_raw_files(*command: str | Path, **environment: str) -> tuple[float, bytes]:
    """The seconds and the output of a new process that finds ModelNet10, but nothing in the cache."""
    with tempfile.TemporaryDirectory() as home:
        Path(home, "ModelNet10").symlink_to(find_modelnet("modelnet10"))
        started = time.perf_counter()
        output = subprocess.check_output(command, env=os.environ | environment | {"SHAPECORE_DATA": home})
        return time.perf_counter() - started, output


def write_table(name: str, rows: list[Row], note: str = "") -> None:
    """Write `book/reference/<name>-table.md`, with the hardware and the commit."""
    where = "Measured on {cores} cores of an {processor}, under {system}".format(**ORIGIN["hardware"])
    commit = ORIGIN["commit"][:7] + ORIGIN["commit"][40:]
    text = f"{as_markdown(rows)}\n\n{where}, at commit {commit}{note}.\n"
    (ROOT / "book" / "reference" / f"{name}-table.md").write_text(text, "utf-8")
