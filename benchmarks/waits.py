"""Time what a person waits for, each in a new process, with its peak memory, and write the table."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from shapecore.datasets.modelnet import find_modelnet
from shapecore.records import provenance

TABLE = Path(__file__).resolve().parents[1] / "book" / "reference" / "waits-table.md"
COMMAND = str(Path(sys.executable).with_name("shapecore"))
BOTH = "import sys, shapecore as s; shape = s.load(sys.argv[1]); s.panoramas(shape); s.cloud_views(shape)"
PROJECT = """import sys, pathlib, shapecore.projection.batch
shapecore.projection.batch.project(sorted(pathlib.Path(sys.argv[1]).rglob('*.off')), shapecore.panoramas, False)"""
# A wavy sheet, written by another process so that its memory is not counted as its children's.
SHEET = """import sys, numpy as np, trimesh
side = int(sys.argv[2])
y, x = np.divmod(np.arange(side * side), side)
k = np.flatnonzero((x < side - 1) & (y < side - 1))
faces = np.r_[np.c_[k, k + 1, k + side], np.c_[k + 1, k + side + 1, k + side]]
trimesh.Trimesh(np.c_[x, y, side * np.sin(9 * x / side) / 4], faces, process=False).export(sys.argv[1])"""


def timed(work: str, *command: str | Path, **environment: str) -> str:
    started = time.perf_counter()
    child = subprocess.Popen(command, env=os.environ | environment, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise SystemExit(f"{work} failed")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    row = f"| {work} | {time.perf_counter() - started:.1f} | {peak / 1e6:,.0f} |"
    print(row, flush=True)
    return row


def main() -> None:
    root, python = find_modelnet("modelnet10"), (sys.executable, "-c")
    tests, one = sorted(root.glob("*/test")), min(root.glob("chair/test/*.off"))
    count, chairs = sum(len(list(each.glob("*.off"))) for each in tests), len(list(root.glob("chair/*/*.off")))
    with tempfile.TemporaryDirectory() as scratch:
        os.environ |= {"SHAPECORE_DATA": scratch, "NUMBA_CACHE_DIR": scratch}
        sheet, searching = Path(scratch, "sheet.off"), (COMMAND, "search", one, "--in", root / "chair")
        subprocess.run([*python, SHEET, sheet, "1517"], check=True)
        rows = [
            timed("`import shapecore`", *python, "import shapecore"),
            timed("`shapecore --help`", COMMAND, "--help"),
            timed("One mesh through both projections, compiling the kernels", *python, BOTH, one),
            timed("The same, once they are compiled", *python, BOTH, one),
            timed("The same for an OFF file of 2.3 million vertices", *python, BOTH, sheet),
            timed("`classify`, 1 file", COMMAND, "classify", one),
            timed(f"`classify`, {count} files", COMMAND, "classify", *tests),
            timed(f"`search` in {chairs} files", *searching),
            timed("The same `search` again", *searching),
        ]
        for cores in "12":
            settings = {"LOKY_MAX_CPU_COUNT": cores, "SHAPECORE_DATA": str(Path(scratch, cores))}
            rows.append(timed(f"ModelNet10 to cached panoramas, cores: {cores}", *python, PROJECT, root, **settings))
    origin = provenance()
    note = "Measured on {cores} cores of an {processor}, under {system}".format(**origin["hardware"])
    head = ["| Work | Seconds | Peak memory (MB) |", "|---|--:|--:|"]
    TABLE.write_text("\n".join([*head, *rows, "", f"{note}, at commit {origin['commit'][:7]}.", ""]), "utf-8")


if __name__ == "__main__":
    main()
