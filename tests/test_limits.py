"""Files that are past a limit, or whose headers promise too much, under caps on memory and time."""

import io
import os
import re
import subprocess
import sys

import numpy as np
import pytest
from helpers import write
from samples import CLOUDS, MESHES, STL, M, N, gltf

from shapecore import ShapeError, load, shape

CAPPED = """import re, resource, sys, pandas, pypcd4, trimesh, shapecore
for path in sys.argv[1:3]:
    shapecore.load(path)  # loads the kernels
used = 1024 * int(re.search(r"VmSize:\\s*(\\d+)", open("/proc/self/status").read())[1])
spent = int(sum(resource.getrusage(resource.RUSAGE_SELF)[:2]))
resource.setrlimit(resource.RLIMIT_AS, (used + 200 * 2**20,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (spent + 20,) * 2)
for path in sys.argv[3:]:
    try:
        print(shapecore.load(path))
    except shapecore.ShapeError as error:
        print(error)"""


def npy_header(points):
    np.lib.format.write_array_header_1_0(
        file := io.BytesIO(), {"descr": "|i1", "fortran_order": False, "shape": (points, 3)}
    )
    return file.getvalue()


@pytest.mark.skipif(sys.platform != "linux", reason="sets Linux's caps")
def test_they_are_refused_at_once(tmp_path):
    boast, past = b"150000000", b"300000000"
    files = {
        "boast.off": (b"OFF %b 1 0\n0 0 0\n" % boast, "cut short"),
        "boast.stl": (STL["binary.stl"][:80] + (60_000_000).to_bytes(4, "little") + bytes(50), "cut short"),
        "boast.npy": (npy_header(int(boast)) + bytes(30), "file size"),
        "boast.gltf": (
            gltf(lambda h: h["accessors"].append({"count": 10**9, "componentType": 5126, "type": "VEC3"})),
            "more elements",
        ),
        "columns.pcd": (CLOUDS["binary.pcd"].replace(b"COUNT 1", b"COUNT " + boast), "cut short"),
        "past.off": (b"OFF %b 1 0\n" % past, "limit"),
        "past.stl": (bytes(80) + (70_000_000).to_bytes(4, "little"), "limit"),
        "past.ply": (MESHES["binary.ply"].replace(b"face %d" % M, b"face " + past), "limit"),
        "past.pcd": (CLOUDS["binary.pcd"].replace(b"POINTS 50", b"POINTS " + past), "limit"),
        "huge.obj": (b"v", "limit of 8 GiB"),
    }
    for name in ("binary.ply", "ascii.ply"):
        files[f"vertices-{name}"] = MESHES[name].replace(b"vertex %d" % N, b"vertex " + boast), "cut short"
        files[f"faces-{name}"] = MESHES[name].replace(b"face %d" % M, b"face " + boast), "cut short"
    for name in ("ascii.pcd", "binary.pcd", "compressed.pcd"):
        files[name] = CLOUDS[name].replace(b"POINTS 50", b"POINTS " + boast), "cut short"
    paths = [write(tmp_path / name, content) for name, (content, _) in files.items()]
    for path in paths:  # these are as long as they say, in holes that take no disk
        if path.stem in ("past", "huge"):
            os.truncate(path, (4 if path.stem == "past" else 9) * 2**30)
    good = [write(tmp_path / "good" / name, MESHES[name]) for name in ("clean.off", "ascii.ply")]
    lines = subprocess.check_output([sys.executable, "-c", CAPPED, *good, *paths], text=True).splitlines()
    for line, (name, (_, cause)) in zip(lines, files.items(), strict=True):
        assert re.search(f"{name}: .*{cause}", line)


def test_a_part_counts_each_time_that_it_is_placed(tmp_path, monkeypatch):
    monkeypatch.setattr(shape, "MAX_ELEMENTS", 2 * M)
    thrice = gltf(lambda header: header.update(nodes=[{"mesh": 0}] * 3, scenes=[{"nodes": [0, 1, 2]}]))
    with pytest.raises(ShapeError, match=f"{3 * M:,} faces are more than the limit"):
        load(write(tmp_path / "thrice.gltf", thrice))
