"""Time what a person waits for, each in a new process, with its peak memory, and write the tables."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from measuring import BIN, ROOT, Row, peak, shown, write_table
from pages import built_pages, live_sliders

from shapecore.datasets.modelnet import find_modelnet

COMMAND = BIN / "shapecore"
BOTH = "import sys, shapecore as s; shape = s.load(sys.argv[1]); s.panoramas(shape); s.cloud_views(shape)"


def timed(work: str, *command: str | Path) -> Row:
    started = time.perf_counter()
    child = subprocess.Popen(command, cwd=ROOT, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise SystemExit(f"{work} failed")
    return shown({"Work": work, "Seconds": f"{time.perf_counter() - started:.1f}", "Peak memory (MB)": peak(usage)})


def main() -> None:
    root, python = find_modelnet("modelnet10"), (sys.executable, "-c")
    thousand, one = sorted(root.glob("*/*/*.off"))[::4][:1000], min(root.glob("chair/test/*.off"))
    chairs, searching = len(list(root.glob("chair/*/*.off"))), (COMMAND, "search", one, "--in", root / "chair")
    with tempfile.TemporaryDirectory() as scratch:
        os.environ |= {"SHAPECORE_DATA": scratch, "NUMBA_CACHE_DIR": scratch}
        rows = [
            timed("`import shapecore`", *python, "import shapecore"),
            timed("`shapecore --help`", COMMAND, "--help"),
            timed("One mesh through both projections, compiling the kernels", *python, BOTH, one),
            timed("The same, once they are compiled", *python, BOTH, one),
            timed("`classify`, 1 file", COMMAND, "classify", one),
            timed(f"`classify`, {len(thousand):,} files", COMMAND, "classify", *thousand),
            timed(f"`search` in {chairs} files", *searching),
            timed("The same `search` again", *searching),
            timed("`jupyter-book build book/`", BIN / "jupyter-book", "build", "book", "--path-output", scratch),
            timed("`pytest --nbval book/`", BIN / "pytest", "--nbval", "book"),
        ]
        write_table("waits", rows)
        site = Path(scratch, "_build", "html")
        write_table("pages", [*built_pages(site), *live_sliders(site, Path(scratch))])


if __name__ == "__main__":
    main()
