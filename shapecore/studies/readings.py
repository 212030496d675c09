"""What picture did Hoang et al. make of a cloud? A quick comparison of our readings, on training shapes only."""

import shlex
import time
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from tqdm.auto import tqdm

from shapecore.datasets import open_dataset
from shapecore.projection.batch import project
from shapecore.projection.cloud import cloud_views
from shapecore.records import Record, provenance, write_record
from shapecore.scoring import score_classes
from shapecore.studies.models import FOLDS, pixel_svm

FIRST_GUESS: dict[str, Any] = {"camera": "oblique", "frame": "fit", "colour": "height", "oversample": 4}
READINGS: list[dict[str, Any]] = [
    {},
    *({"camera": camera} for camera in ("top", "front", "side")),
    *({"frame": frame} for frame in ("cube", "stretch")),
    *({"colour": colour} for colour in ("depth", "plain")),
    *({"oversample": oversample} for oversample in (1, 2)),
    {"oversample": 1, "colour": "depth"},
    {"oversample": 1, "frame": "cube"},
    {"oversample": 1, "frame": "stretch"},
]


def compare_readings(dataset: str = "toy", out: str | PathLike[str] = "runs", progress: bool = True) -> Record:
    """Score each of `READINGS` by cross-validating an RBF SVM on its pixels, and write the record.

    The SVM stands in for the network, which takes fifty times as long. Every class counts equally.
    """
    origin, started, found = provenance(), time.perf_counter(), open_dataset(dataset, progress)
    items, rows = [item for item in found.items if item.split != "test"], []
    for reading in tqdm(READINGS, "Readings", disable=not progress):
        projected = project(
            [item.source for item in items], partial(cloud_views, **FIRST_GUESS | reading), False, found.up
        )
        labels = np.array([found.classes.index(items[k].label) for k in projected.kept])
        predicted = pixel_svm(projected.images, projected.images, labels)
        rows.append({"images": FIRST_GUESS | reading, **score_classes(labels, predicted, len(found.classes))})
    unreadable = {items[index].name: cause for index, cause in projected.failed.items()}
    record = {
        "data": {"name": found.name, "classes": found.classes, "train": len(labels), "unreadable": unreadable},
        "folds": FOLDS,
        "readings": rows,
        "seconds": time.perf_counter() - started,
        **origin,
        "command": shlex.join(
            ["shapecore", "compare-readings", "--dataset", found.name if found.official else dataset]
        ),
    }
    write_record(record, Path(out) / found.name / "cnn-svm" / "readings.json")
    return record
