"""Time shapecore beside the strongest alternatives on ModelNet10, check that they agree, and write the table."""

import os
import sys
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import trimesh
from measuring import Row, from_raw_files, ratio_row, write_table
from rivals import agreement, as_trimesh, embree_panoramas, scipy_map
from step import step_profile, training_step

from shapecore import cloud_views, load, panoramas
from shapecore.datasets import open_dataset
from shapecore.datasets.modelnet import find_modelnet
from shapecore.datasets.walking import files_below
from shapecore.projection.batch import project
from shapecore.projection.literal import draw_points, interpolate
from shapecore.retrieval import score_retrieval
from shapecore.training import Split

PROJECT = """import shapecore.datasets, shapecore.projection.batch
files = [item.source for item in shapecore.datasets.open_dataset("modelnet10").items]
print(float(abs(shapecore.projection.batch.project(files, shapecore.panoramas, False).images[::50]).sum()))"""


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
    return ratio_row(work, beside, (seconds / len(inputs)).tolist(), target, f"{np.mean(shares):.2%} agree")


def two_cores() -> Row:
    for file in files_below(find_modelnet("modelnet10")):
        file.read_bytes()  # or whichever goes first would wait for the disk
    seconds, sums, busy = [], [], []
    for cores in "21":
        before = sum(os.times()[2:4])
        wall, output = from_raw_files(sys.executable, "-c", PROJECT, LOKY_MAX_CPU_COUNT=cores)
        seconds.append(wall)
        sums.append(output)
        busy.append(sum(os.times()[2:4]) - before)
    if sums[0] != sums[1]:
        raise AssertionError("two cores gave other panoramas than one")
    outputs = "equal, for {:.0f} and {:.0f} s of processor time".format(*busy)
    return ratio_row("All of ModelNet10 to cached panoramas, 2 cores", "1 core", seconds, 1.8, outputs)


def main() -> None:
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
    write_table("speed", [*rows, two_cores()])


if __name__ == "__main__":
    main()
