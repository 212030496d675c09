"""Look-alikes in a folder. Each file's descriptor is kept by its content, so only new files cost anything."""

import hashlib
import sqlite3
from contextlib import closing
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed
from tqdm.auto import tqdm

from shapecore.datasets.walking import shape_files
from shapecore.files import code_version, data_home, fingerprint
from shapecore.projection.batch import digest_of
from shapecore.shape import ShapeError
from shapecore.weights import weights_file


@dataclass(frozen=True)
class Found:
    """`matches` gives the nearest files' distances, nearest first, and `unreadable` the other files' faults."""

    matches: dict[Path, float]
    unreadable: dict[Path, str]


def search(
    file: str | PathLike[str],
    folder: str | PathLike[str],
    top: int = 5,
    model: str | PathLike[str] = "modelnet40",
    progress: bool = False,
) -> Found:
    """The `top` shapes at any depth in `folder` that look most like `file`, which is itself left out.

    Distances run from 0 to 1.41, and hardly depend on a shape's units, place or pose.
    """
    file, folder, weights = Path(file).expanduser(), Path(folder).expanduser(), weights_file(model)
    if top < 1:
        raise ValueError(f"top must be at least 1, not {top}")
    if isinstance(query := descriptors([file], weights)[file], str):
        raise ShapeError(f"{file}: {query}")
    itself = file.resolve()
    found = descriptors([each for each in shape_files(folder) if each.resolve() != itself], weights, progress)
    distances = {path: float(np.linalg.norm(each - query)) for path, each in found.items() if not isinstance(each, str)}
    matches = dict(sorted(distances.items(), key=lambda pair: pair[1])[:top])
    return Found(matches, {path: cause for path, cause in found.items() if isinstance(cause, str)})


def descriptors(files: list[Path], weights: Path, progress: bool = False) -> dict[Path, np.ndarray | str]:
    """Each file's descriptor, or why it has none."""
    code = code_version("shape.py", "reading/*.py", "projection/surface.py", "networks/compact.py", "classifier.py")
    store = data_home() / "search" / f"{fingerprint(hashlib.sha256(weights.read_bytes()).hexdigest(), code)}.sqlite"
    store.parent.mkdir(parents=True, exist_ok=True)
    try:
        return _through_store(files, weights, store, progress)
    except sqlite3.OperationalError as error:  # a full disk, say
        raise OSError(f"{store} could not be used: {error}") from None
    except sqlite3.DatabaseError:  # damaged
        store.unlink()
        return _through_store(files, weights, store, progress)


def _through_store(files: list[Path], weights: Path, store: Path, progress: bool) -> dict[Path, np.ndarray | str]:
    digests = dict(zip(files, Parallel(-1, prefer="threads")(map(delayed(_digest), files)), strict=True))
    with closing(sqlite3.connect(store, timeout=60, isolation_level=None)) as database:
        database.execute("PRAGMA journal_mode = WAL").execute("PRAGMA synchronous = NORMAL")  # a cheap commit a file
        database.execute("CREATE TABLE IF NOT EXISTS shapes (digest PRIMARY KEY, descriptor)")

        def kept(digest: str | OSError) -> np.ndarray | str | None:
            if isinstance(digest, OSError):
                return str(digest.strerror)
            [value] = database.execute("SELECT descriptor FROM shapes WHERE digest = ?", [digest]).fetchone() or [None]
            return np.frombuffer(value, np.float32) if isinstance(value, bytes) else value

        if new := [file for file, digest in digests.items() if kept(digest) is None]:
            from shapecore.classifier import pretrained  # torch takes longer to import than a repeated search takes

            verdicts = pretrained(weights).attempt(new)
            for file, verdict in zip(tqdm(new, "Looking", disable=not progress, delay=2), verdicts, strict=True):
                if isinstance(verdict, ShapeError):
                    value: str | bytes = str(verdict).removeprefix(f"{file}: ")
                else:
                    value = verdict.features.tobytes()
                database.execute("INSERT OR REPLACE INTO shapes VALUES (?, ?)", [digests[file], value])
        return {file: kept(digest) for file, digest in digests.items()}  # type: ignore[misc]


def _digest(file: Path) -> str | OSError:
    try:
        return digest_of(file)
    except OSError as error:
        return error
