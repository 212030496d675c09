"""Time shapecore beside the strongest alternatives on ModelNet10, check that they agree, and write the table."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import trimesh
from measuring import BIN, ROOT, Row, figure, shown, write_table
from rivals import agreement, as_trimesh, embree_panoramas, scipy_map
from step import step_profile, training_step

from shapecore import cloud_views, load, panoramas
from shapecore.datasets import open_dataset
from shapecore.datasets.modelnet import find_modelnet
from shapecore.projection.batch import project
from shapecore.projection.literal import draw_points, interpolate
from shapecore.records import find_records
from shapecore.retrieval import score_retrieval
from shapecore.training import Split

PROJECT = """import shapecore.datasets, shapecore.projection.batch
files = [item.source for item in shapecore.datasets.open_dataset("modelnet10").items]
print(float(abs(shapecore.projection.batch.project(files, shapecore.panoramas, False).images[::50]).sum()))"""


def row(work: str, beside: str, seconds: Sequence[float], target: float, outputs: str) -> Row:
    ours, theirs = (f"{figure(each)} s" if each >= 1 else f"{figure(1000 * each)} ms" for each in seconds)
    times = {"Ours": ours, "Theirs": theirs, "Ratio": f"**{seconds[1] / seconds[0]:.1f}**"}
    return shown({"Work": work, "Beside": beside, **times, "Target": target, "Outputs": outputs})


def race(
    work: str, beside: str, target: float, inputs: Sequence[Any], ours: Callable[..., Any], theirs: Callable[..., Any]
) -> Row:
    """The two take turns on each input, after one call each to warm up."""
    ours(inputs[0]), theirs(inputs[0])
    seconds, shares = np.zeros(2), []
    for each in inputs:
        results = []
        for k, function in enumerate((ours, theirs)):
            started = time.perf_counter()
            results.append(function(each))
            seconds[k] += time.perf_counter() - started
        shares.append(agreement(*results))
    if np.mean(shares) < 0.99:
        raise AssertionError(f"{work}: only {np.mean(shares):.2%} of the outputs agree")
    return row(work, beside, (seconds / len(inputs)).tolist(), target, f"{np.mean(shares):.2%} agree")


def from_raw_files(*command: str | Path, **environment: str) -> tuple[float, bytes]:
    """The seconds and the output of a new process that finds ModelNet10, but nothing in the cache."""
    with tempfile.TemporaryDirectory() as home:
        Path(home, "ModelNet10").symlink_to(find_modelnet("modelnet10"))
        started = time.perf_counter()
        output = subprocess.check_output(command, env=os.environ | environment | {"SHAPECORE_DATA": home})
        return time.perf_counter() - started, output


def two_cores() -> Row:
    seconds, sums = zip(
        *(from_raw_files(sys.executable, "-c", PROJECT, LOKY_MAX_CPU_COUNT=n) for n in "21"), strict=True
    )
    if sums[0] != sums[1]:
        raise AssertionError("two cores gave other panoramas than one")
    return row("All of ModelNet10 to cached panoramas, 2 cores", "1 core", seconds, 1.8, "equal")


def to_a_model(seed: str) -> Row:
    """Two whole runs. Their records stay in a new folder under runs/."""
    (ROOT / "runs").mkdir(exist_ok=True)
    out, seconds, scores = tempfile.mkdtemp(prefix="bench-", dir=ROOT / "runs"), [], []
    for recipe in (["compact", "--set", "epochs=10"], ["cnn-svm"]):
        settings = ["--dataset", "modelnet10", "--seed", seed, "--out", out]
        seconds.append(from_raw_files(BIN / "shapecore", "reproduce", *recipe, *settings)[0])
        scores.append(find_records("modelnet10", f"{recipe[0]}*", out)[0]["accuracy"])
    work = "Raw ModelNet10 files to a scored model: `compact`, 10 epochs"
    return row(work, "our whole `cnn-svm` run", seconds, 10, "{:.1%} and {:.1%} right".format(*scores))


def main(seed: str = "0") -> None:
    files = [item.source for item in open_dataset("modelnet10").items[7::16] if isinstance(item.source, Path)]
    shapes, raw = [load(file) for file in files], partial(panoramas, standardize=False)
    random = np.random.default_rng(0)
    labels = np.arange(2468) % 40
    features = (random.normal(size=(2468, 3, 512)) + 0.3 * random.normal(size=(40, 3, 512))[labels]).astype("f")
    split = Split(project(files, cloud_views, False).images, np.arange(len(files)), labels)
    batches = [split.batch(np.arange(k, 256, 16))[0] for k in range(16)]
    rows = [
        race(
            f"OFF file to three panoramas, {len(files)} meshes",
            "trimesh's reader, then Embree",
            10,
            files,
            lambda file: raw(load(file)),
            lambda file: embree_panoramas(trimesh.load_mesh(file, process=False)),
        ),
        race(
            "The projection alone",
            "Embree, with its scene build",
            5,
            shapes,
            raw,
            lambda shape: embree_panoramas(as_trimesh(shape)),
        ),
        race(
            f"Mesh to CNN-SVM's input, {len(shapes[::12])} meshes",
            "every point, in NumPy",
            50,
            shapes[::12],
            cloud_views,
            lambda shape: draw_points(interpolate(shape)),
        ),
        race(
            "One CNN-SVM training step",
            "layer by layer in PyTorch",
            3,
            batches,
            training_step(True),
            training_step(False),
        ),
        race(
            "Set distances and mAP, 2,468 × 3 × 512 random features",
            "SciPy and scikit-learn",
            10,
            [features],
            lambda each: score_retrieval(each, labels)["map"],
            lambda each: scipy_map(each, labels),
        ),
    ]
    write_table("step", step_profile(split))
    write_table("speed", [*rows, two_cores(), to_a_model(seed)], f", with `SEED={seed}`")


if __name__ == "__main__":
    main(*sys.argv[1:])
