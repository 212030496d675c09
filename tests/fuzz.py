"""Damage the sample files at random for some minutes, and stop at the first that is mishandled: `make fuzz`."""

import re
import sys
import tempfile
import time
import warnings
from collections import Counter
from pathlib import Path

import numpy as np
from samples import CHAIR, CLOUDS, MESH, MESHES, STL, binary_ply, gltf

from shapecore import ShapeError, cloud_views, load, panoramas
from shapecore.projection.surface import squaring_turn, surface_points

POLYGONS = [range(k, k + 3 + k % 5) for k in range(20)]
OTHERS = {
    "a.gltf": gltf(),
    "a.glb": MESH.export(file_type="glb"),
    "polygons.ply": binary_ply(CHAIR.vertices[:30], POLYGONS),
    "polygons.obj": "".join(MESHES["clean.obj"].splitlines(True)[:30])
    + "".join(f"f {' '.join(f'{k + 1}//1' for k in each)}\n" for each in POLYGONS),
}
SEEDS = {
    name: each if isinstance(each, bytes) else each.encode() for name, each in (MESHES | CLOUDS | STL | OTHERS).items()
}
WORDS = (
    b'0 -1 3 4 255 4294967295 99999999999999999999 1e-320 1e-40 1e59 1e308 1e999 nan -inf . - e / # , ; " v f'.split()
)
WORDS += [b"", b" ", b"\n", b"\r", b"\\\n", b"\\\r\n", b"\0", b"\xff\xff\xff\xff"]


def damaged(content, random):
    """The content after one to four edits, which favour its two ends."""
    data = bytearray(content)
    for _ in range(random.integers(1, 5)):
        at, other = (random.choice([0, 1, random.random()]) * len(data) + random.normal(0, 80, 2)).astype(int) % (
            len(data) + 1
        )
        word = WORDS[random.integers(len(WORDS))]
        match random.integers(8):
            case 0:
                data[at : at + 1] = random.bytes(1)
            case 1:
                data[at : at + len(word)] = word
            case 2:
                data[at:at] = word
            case 3:
                data[at:] = word
            case 4:
                data[at:at] = data[other : other + random.integers(60)]
            case 5:
                del data[at : at + random.integers(60)]
            case _:
                if number := re.compile(rb"-?[\d.]+").search(data, at):
                    data[number.start() : number.end()] = word
    return bytes(data)


def survives(path):
    """Whether the file is "read", with finite images, or "refused" by name. Anything else is an error."""
    with warnings.catch_warnings(action="ignore"):
        try:
            shape = load(path)
        except ShapeError as error:
            assert path.name in str(error)
            if path.suffix in (".off", ".obj", ".stl", ".ply"):  # our own parsers must name each cause themselves
                assert not error.__cause__, error
            return "refused"
        try:
            results = [panoramas(shape, 8, 16), cloud_views(shape, 8), surface_points(shape, 64), squaring_turn(shape)]
        except ShapeError:  # it has no area
            return "refused"
    assert all(np.isfinite(each).all() for each in results)
    return "read"


def main(minutes, seed=0):
    random, counts, end = np.random.default_rng(int(seed)), Counter(), time.monotonic() + 60 * float(minutes)
    folder = Path(tempfile.mkdtemp(prefix="fuzz-"))
    print(f"The file that fails, if any, is the one in {folder}", flush=True)
    while time.monotonic() < end:
        for name, content in SEEDS.items():
            (folder / name).write_bytes(damaged(content, random))
            counts[survives(folder / name)] += 1
            (folder / name).unlink()
    folder.rmdir()
    print(f"{counts.total():,} files: {counts['read']:,} read and {counts['refused']:,} refused")


if __name__ == "__main__":
    main(*sys.argv[1:])
