"""Time each file format and each projection from small inputs to very large ones, with peak memory."""

import multiprocessing
import resource
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas
import trimesh
from measuring import Row, figure, peak, sheet, shown, write_table
from pypcd4 import PointCloud
from rivals import agreement, as_trimesh, embree_panoramas

from shapecore import Shape, cloud_views, load, panoramas
from shapecore.toys import toy

Work = Callable[[], Any]
MESHES = {"a.off": {}, "a.obj": {}, "binary.ply": {}, "text.ply": {"encoding": "ascii"}, "a.glb": {}}
MESHES |= {"binary.stl": {}, "text.stl": {"file_type": "stl_ascii"}}
CLOUDS: dict[str, tuple[str, Callable[..., Any], Callable[..., Any]]] = {  # the rival, its reader and a writer
    "a.xyz": ("NumPy", np.loadtxt, lambda path, points: np.savetxt(path, points, "%.6f")),
    "a.csv": ("pandas", pandas.read_csv, lambda path, points: np.savetxt(path, points, "%.6f", ",", header="x,y,z")),
    "a.npy": ("NumPy", np.load, np.save),
    "a.pcd": ("pypcd4", PointCloud.from_path, lambda path, points: PointCloud.from_xyz_points(points).save(path)),
}
_waiting: list[Work] = []


def apart(work: Work) -> tuple[float, str, Any]:
    """The seconds for a call in a forked process, that process's peak memory, and the result if it is small."""
    _waiting[:] = [work]  # a fork inherits it, so it need not be pickled
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
        return pool.submit(_timed).result()


def _timed() -> tuple[float, str, Any]:
    seconds: list[float] = []
    while sum(seconds) < 0.3:  # a quick call is repeated
        result = None
        started = time.perf_counter()
        result = _waiting[0]()
        seconds.append(time.perf_counter() - started)
    small = isinstance(result, np.ndarray) and result.size < 10**6
    return float(np.median(seconds)), peak(resource.getrusage(resource.RUSAGE_SELF)), result if small else None


def row(work: str, size: str, ours: Work, beside: str = "–", theirs: Work | None = None) -> Row:
    seconds, memory, result = apart(ours)
    found = {"Work": work, "Size": size, "ms": figure(1000 * seconds), "MB": memory, "Beside": beside}
    if not theirs:
        return shown(found | dict.fromkeys(("Their ms", "Their MB", "Ratio"), "–"))
    their_seconds, their_memory, their_result = apart(theirs)
    if result is not None and agreement(result, their_result) < 0.99:
        raise AssertionError(f"{work}, {size}: the outputs do not agree")
    ratio = f"**{figure(their_seconds / seconds)}**"
    return shown(found | {"Their ms": figure(1000 * their_seconds), "Their MB": their_memory, "Ratio": ratio})


def export(path: Path, make: Callable[[], Shape], **options: Any) -> None:
    """Write a mesh from another process, so that this one stays small."""
    apart(lambda: as_trimesh(make()).export(path, **options))


def cloud(points: int) -> np.ndarray:
    return np.concatenate([toy("chair").sample(min(points, 10**5), k).vertices for k in range(-(-points // 10**5))])


def readers(folder: Path) -> Iterator[Row]:
    for name, options in MESHES.items():
        path = folder / name
        for size, make in (("12 faces", partial(toy, "cube")), ("500,000 faces", partial(sheet, 501))):
            export(path, make, **options)
            theirs = partial(trimesh.load_mesh, path, process=False)
            if size == "12 faces":
                load(path), theirs()  # the imports are not timed
            yield row(f"Read {name.removeprefix('a.').replace('.', ' ')}", size, partial(load, path), "trimesh", theirs)
    for name, (rival, read, write) in CLOUDS.items():
        path = folder / name
        for points in (1000, 10**6):
            apart(lambda: write(path, cloud(points)))  # noqa: B023
            if points == 1000:
                load(path), read(path)
            ours = partial(load, path)
            yield row(f"Read {name.removeprefix('a.')}", f"{points:,} points", ours, rival, partial(read, path))


def projections() -> Iterator[Row]:
    def beside_embree(shape: Shape, rows: int = 65, columns: int = 160) -> Row:
        ours = partial(panoramas, shape, rows, columns, standardize=False)
        size = f"{len(shape.faces):,} faces, {rows} × {columns}"
        return row("Panoramas", size, ours, "Embree", lambda: embree_panoramas(as_trimesh(shape), rows, columns))

    for side in (16, 128, 512):
        yield beside_embree(sheet(72), side, side)
    for make in (partial(toy, "cube"), partial(sheet, 72), partial(sheet, 1001)):
        yield beside_embree(make())
    for make in (partial(toy, "cube"), partial(sheet, 72), partial(sheet, 1001)):
        yield row("Cloud views", f"{len((shape := make()).faces):,} faces, 32 × 32", partial(cloud_views, shape))
    shape = sheet(72)
    for side in (16, 512):
        yield row("Cloud views", f"{len(shape.faces):,} faces, {side} × {side}", partial(cloud_views, shape, side))
    for points in (1000, 10**5, 10**7):
        shape = Shape(cloud(points))
        for work, method in (("Panoramas", panoramas), ("Cloud views", cloud_views)):
            yield row(work, f"{points:,} points", partial(method, shape))


def both_methods(path: Path) -> None:
    panoramas(shape := load(path)), cloud_views(shape)


def largest(folder: Path) -> Iterator[Row]:
    for suffix, side in (("off", 1517), ("ply", 1517), ("ply", 4796)):
        export(path := folder / f"large.{suffix}", partial(sheet, side))
        size = f"{side * side / 1e6:.2g} million vertices"
        yield row(f"{suffix.upper()} file through both methods", size, partial(both_methods, path))


def main() -> None:
    for shape in (toy("cube"), Shape(cloud(1000))):  # loading the kernels is not timed
        panoramas(shape), cloud_views(shape)
    with tempfile.TemporaryDirectory() as folder:
        write_table("readers", list(readers(Path(folder))))
        whole = list(largest(Path(folder)))
    write_table("sizes", [*projections(), *whole])


if __name__ == "__main__":
    main()
