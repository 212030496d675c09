"""Where downloads and caches live, and how a file is written whole or not at all."""

import hashlib
import json
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from platformdirs import user_cache_path

PACKAGE = Path(__file__).resolve().parent


def data_home() -> Path:
    """`$SHAPECORE_DATA`, or the user's cache folder."""
    return Path(os.environ.get("SHAPECORE_DATA") or user_cache_path("shapecore")).expanduser()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a temporary path that becomes `path` only if the block finishes."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".draft.{path.name[:40]}.{uuid.uuid4().hex}{path.suffix}")
    try:
        yield temporary
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def remove_drafts(folder: Path, start: str) -> None:
    """Delete what killed processes left of the files whose names begin with `start`. None may be being written."""
    for draft in folder.glob(f".draft.{start}*"):
        draft.unlink()


def fingerprint(*values: object) -> str:
    """A short hash of values that JSON can hold."""
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:16]


def code_version(*patterns: str) -> str:
    """A hash of part of the library's source, so that nothing cached outlives the code that made it."""
    return fingerprint([path.read_text("utf-8") for each in patterns for path in sorted(PACKAGE.glob(each))])
