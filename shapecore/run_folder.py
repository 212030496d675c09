"""Where a run keeps its files, and the command that repeats it."""

import json
import shlex
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any
from urllib.parse import quote

from filelock import FileLock, Timeout

from shapecore.files import code_version, fingerprint, remove_drafts
from shapecore.recipes import Recipe
from shapecore.records import read_record
from shapecore.training import process


@contextmanager
def run_paths(
    out: str | PathLike[str] | None, recipe: Recipe, dataset: str, content: str, run: str
) -> Iterator[tuple[Path | None, Path | None]]:
    """The paths of a run's record and checkpoint, held against other runs. Success removes the checkpoint.

    `dataset` is the data set's name, and `content` the fingerprint of its files.
    """
    if out is None:
        yield None, None
        return
    experiment = "+".join([recipe.name, *(quote(each, safe="=") for each in _assignments(recipe))])
    path = Path(out).expanduser() / dataset / experiment / f"{run}.json"
    if path.exists() and read_record(path)["data"]["fingerprint"] != content:
        raise ValueError(f"{path} is from a run on other files; move it, or choose another output folder")
    code = code_version("training.py", "schedule.py", "shape.py", "projection/*.py", "networks/*.py")
    start = Path(recipe.network.keywords.get("weights") or "")
    written = start.stat().st_mtime_ns if start.is_file() else None
    checkpoint = path.with_suffix(f".{fingerprint(recipe.settings(), content, code, written)}.checkpoint")
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(path.with_name(f".{run}.{process().process_index}.lock"), timeout=0):
            if process().is_main_process:
                remove_drafts(path.parent, f"{run}.")
            for other in () if checkpoint.exists() else path.parent.glob(f"{run}.*.checkpoint"):
                warnings.warn(
                    f"starting afresh, since {other} is from other shapes or another version of the code. "
                    f"To carry on from it all the same, stop and rename it {checkpoint.name}",
                    stacklevel=1,
                )
            yield path, checkpoint
            if process().is_main_process:  # which has now written the results
                checkpoint.unlink(missing_ok=True)
    except Timeout:
        raise ValueError(f"another run is writing {path}") from None


def _assignments(recipe: Recipe) -> list[str]:
    def written(value: Any) -> str:
        return value if isinstance(value, str) else json.dumps(value, separators=(",", ":"))

    return [f"{key}={written(value)}" for key, value in sorted(recipe.changes.items())]


def run_command(recipe: Recipe, dataset: str, seed: int, trial: bool) -> str:
    words = ["shapecore", "reproduce", recipe.name, "--dataset", dataset, "--seed", str(seed)]
    for assignment in _assignments(recipe):
        words += ["--set", assignment]
    return shlex.join(words + ["--trial"] * trial)
