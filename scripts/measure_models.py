"""Measure the shipped models on ModelNet's test shapes, saved the way people's files come, and write their records."""

import hashlib
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import trimesh

from shapecore import Shape, ShapeClassifier, load, pretrained
from shapecore.datasets import Item, open_dataset
from shapecore.records import RESULTS, Record, provenance, write_record
from shapecore.retrieval import score_retrieval
from shapecore.scoring import calibration
from shapecore.studies.changes import points_of, scanned, shuffled, tipped, tumbled
from shapecore.weights import weights_file

Change = Callable[[Shape], Shape]

POSES: dict[str, Change] = {"one of the 24 poses": tipped, "any rotation": tumbled}
CLOUDS: dict[str, Change] = {
    "1,024 points, any rotation": lambda shape: tumbled(points_of(shape)),
    "a one-sided scan": scanned,
}


def saved(items: Sequence[Item], change: Change, folder: Path) -> list[Path]:
    """Each changed shape in random units, place and vertex order: a mesh as STL, a cloud as NPY."""
    random, files = np.random.default_rng(0), []
    for item in items:
        shape = shuffled(change(load(str(item.source))))
        vertices = (shape.normalized().vertices + random.normal(0, 3, 3)) * 10 ** random.uniform(-3, 3)
        files.append(folder / f"{item.name}.{'stl' if len(shape.faces) else 'npy'}")
        if len(shape.faces):
            trimesh.Trimesh(vertices, random.permutation(shape.faces), process=False).export(files[-1])
        else:
            np.save(files[-1], vertices)
    return files


def condition(model: ShapeClassifier, items: Sequence[Item], change: Change) -> Record:
    with tempfile.TemporaryDirectory() as folder:
        verdicts = model.examine(saved(items, change, Path(folder)))
    right = np.array([each.label == item.label for each, item in zip(verdicts, items, strict=True)])
    features, labels = np.array([each.features for each in verdicts]), np.array([item.label for item in items])
    found = {
        "accuracy": right.mean(),
        "unsure": np.mean([each.unsure for each in verdicts]),
        "calibration": calibration(np.array([each.confidence for each in verdicts]), right),
        "map": score_retrieval(features, labels)["map"],
    }
    print(found, flush=True)
    return found | {"predictions": {item.name: each.label for item, each in zip(items, verdicts, strict=True)}}


def main() -> None:
    origin = provenance()
    tests = {
        name: [item for item in open_dataset(name).items if item.split == "test"]
        for name in ("modelnet10", "modelnet40-points")
    }
    for dataset, items in tests.items():
        started, name = time.perf_counter(), dataset.removesuffix("-points")
        model, changes = pretrained(name), POSES | (CLOUDS if dataset == name else {})
        record: Record = {"model": name, "sha256": hashlib.sha256(weights_file(name).read_bytes()).hexdigest()}
        record["conditions"] = {label: condition(model, items, change) for label, change in changes.items()}
        if strangers := [item for item in tests["modelnet40-points"] if item.label not in model.classes_][::2]:
            record["strangers"] = condition(model, strangers, tipped)
        record |= {"seconds": time.perf_counter() - started, **origin, "command": "make models"}
        write_record(record, RESULTS / dataset / "compact" / "model.json")


if __name__ == "__main__":
    main()
