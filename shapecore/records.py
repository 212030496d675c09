"""Run records: one JSON file for each run, from which every table and curve is computed."""

import json
import os
import platform
import re
import subprocess
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

from shapecore.files import PACKAGE, replacing

FORMAT = 1
RESULTS = PACKAGE / "results"

Record = dict[str, Any]


def write_record(record: Record, path: Path) -> None:
    """Write a record whole or not at all, with one line for each key."""
    lines = [f" {json.dumps(key)}: {json.dumps(value)}" for key, value in ({"format": FORMAT} | record).items()]
    with replacing(path) as temporary:
        temporary.write_text("{\n" + ",\n".join(lines) + "\n}\n", "utf-8")


def read_record(path: str | os.PathLike[str]) -> Record:
    try:
        record = json.loads(Path(path).read_bytes())
        newer = record["format"] > FORMAT
    except (ValueError, KeyError, TypeError) as error:
        raise ValueError(f"{path} is not a run record ({error!r})") from None
    if newer:
        raise ValueError(f"{path} was written by a newer shapecore")
    return record


def find_records(
    dataset: str = "*", experiment: str = "*", folder: str | os.PathLike[str] = RESULTS, kind: str = "seed"
) -> list[Record]:
    """The project's records, or those under a reader's `--out` folder. Names may have wildcards.

    `kind` is "seed" for runs scored on the test split, or "trial" for those scored on validation only.
    """
    return [read_record(path) for path in sorted(Path(folder).glob(f"{dataset}/{experiment}/{kind}*.json"))]


def provenance() -> Record:
    """The machine, the libraries, and the commit if this is a checkout ("+" marks changed code)."""
    processor, commit = platform.processor() or platform.machine(), None
    with suppress(OSError, IndexError):
        processor = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())[0]
    if (PACKAGE.parent / ".git").exists():
        with suppress(OSError, subprocess.CalledProcessError):
            commit = _git("rev-parse", "HEAD") + "+" * bool(_git("status", "--porcelain", "--", "*.py"))
    return {
        "hardware": {"processor": processor, "cores": os.cpu_count(), "system": platform.system()},
        "versions": {name: version(name) for name in ("shapecore", "numpy", "torch", "scikit-learn")},
        "commit": commit,
    }


def _git(*arguments: str) -> str:
    return subprocess.run(["git", *arguments], cwd=PACKAGE, capture_output=True, text=True, check=True).stdout.strip()
