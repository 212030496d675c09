"""Many shapes to one array of images, on all cores, through a cache."""

import hashlib
import inspect
import io
import tempfile
import zipfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed
from tqdm.auto import tqdm

from shapecore.files import code_version, data_home, fingerprint, replacing
from shapecore.reading import load
from shapecore.settings import settings_of
from shapecore.shape import Shape, ShapeError

Projection = Callable[[Shape], np.ndarray]


@dataclass(frozen=True)
class Projected:
    """`images[k]` and `digests[k]` belong to source number `kept[k]`; `failed` gives the others' causes."""

    images: np.ndarray
    kept: list[int]
    digests: list[str]
    failed: dict[int, str]


def project(
    sources: Sequence[Path | Shape], projection: Projection, progress: bool = True, up: str | None = None
) -> Projected:
    """Apply `panoramas`, `cloud_views` or a `partial` of one to shapes, or to files whose vertical is `up`.

    Each result is cached under `data_home()` by the source's content, the settings and the kernels' code.
    The images are memory-mapped, so a data set need not fit in memory.
    """
    code = (code_version("shape.py", "reading/*.py", "projection/*.py"), inspect.getsource(partial(projection).func))
    folder = data_home() / "projections" / fingerprint(settings_of(projection), up, code)
    folder.mkdir(parents=True, exist_ok=True)
    # The kernels release the GIL, so threads use every core and need no start-up.
    jobs = Parallel(-1, prefer="threads", return_as="generator")(
        delayed(_through_cache)(source, projection, up, folder) for source in sources
    )
    images: np.ndarray = np.empty(0, np.float32)
    kept: list[int] = []
    digests, failed = [], {}
    with tempfile.TemporaryFile(dir=folder) as scratch:
        for index, result in enumerate(tqdm(jobs, "Projecting", len(sources), disable=not progress)):
            if isinstance(result, str):
                failed[index] = result
            else:
                scratch.write(result[1].astype(np.float32).tobytes())
                kept.append(index)
                digests.append(result[0])
                size = result[1].shape
        scratch.flush()
        if kept:
            images = np.memmap(scratch, np.float32, "r", shape=(len(kept), *size))
    return Projected(images, kept, digests, failed)


def _through_cache(
    source: Path | Shape, projection: Projection, up: str | None, folder: Path
) -> tuple[str, np.ndarray] | str:
    """The source's digest and its images, or why it has none."""
    try:
        digest = digest_of(source)
    except OSError as error:
        return str(error.strerror)
    entry = folder / f"{digest}.npz"
    # An entry carries a checksum, so a damaged one is made again just like a missing one.
    with suppress(Exception), zipfile.ZipFile(entry) as archive:
        return digest, np.load(io.BytesIO(archive.read("images.npy")))
    try:
        images = projection(source if isinstance(source, Shape) else load(source, up))
    except ShapeError as error:
        return str(error).removeprefix(f"{source}: ")
    # Windows will not replace an entry that another thread has just written, for an identical file, and is reading.
    with suppress(PermissionError), replacing(entry) as temporary:
        np.savez(temporary, images=images)
    return digest, images


def digest_of(source: Path | Shape) -> str:
    """A hash of a shape, or of a file's content."""
    if isinstance(source, Shape):
        return hashlib.sha256(repr(source).encode() + source.vertices.tobytes() + source.faces.tobytes()).hexdigest()
    if source.suffix.lower() == ".gltf":  # its geometry may be in other files
        with suppress(ShapeError):
            return digest_of(load(source))
    with source.open("rb") as file:  # the suffix chooses the reader, so it is part of the content
        return hashlib.file_digest(file, lambda: hashlib.sha256(source.suffix.lower().encode())).hexdigest()
