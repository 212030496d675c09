"""Studies of the papers' open questions, by cross-validation on training shapes. No test shape is read."""

import shlex
import time
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from os import PathLike
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed
from tqdm.auto import tqdm

from shapecore import Shape, ShapeError, load
from shapecore.datasets import Dataset, DatasetError, open_dataset
from shapecore.records import Record, provenance, write_record
from shapecore.scoring import score_classes
from shapecore.studies.models import FOLDS
from shapecore.studies.questions import QUESTIONS, Variant

PER_CLASS = 200


def run_studies(
    names: Sequence[str] = (), dataset: str = "toy", out: str | PathLike[str] = "runs", progress: bool = True
) -> Iterator[Record]:
    """Run the named studies, or all, and write each one's record to `out/<dataset>/studies/`."""
    names = [name.lower() for name in names or QUESTIONS]
    if unknown := set(names) - QUESTIONS.keys():
        raise ValueError(f"there is no study {min(unknown)!r}; the studies are {', '.join(QUESTIONS)}")
    origin, found = provenance(), open_dataset(dataset, progress)
    shapes, labels, unreadable = _training_shapes(found)
    data = {"name": found.name, "classes": found.classes, "train": len(shapes), "unreadable": unreadable}

    @cache  # several studies share a baseline
    def projected(images: Callable[[Shape], np.ndarray]) -> tuple[np.ndarray, float]:
        images(shapes[0])  # so that compiling a kernel is not timed
        started = time.perf_counter()
        result = np.array(Parallel(-1, prefer="threads")(map(delayed(images), shapes)))
        return result, time.perf_counter() - started

    @cache
    def scored(variant: Variant) -> Record:
        (images, projecting), (tested, _) = projected(variant.images), projected(variant.tested or variant.images)
        started = time.perf_counter()
        predicted = variant.model(images, tested, labels)
        seconds = {"projection": projecting, "model": time.perf_counter() - started}
        right = "".join(map(str, (predicted == labels).astype(int)))
        return score_classes(labels, predicted, len(found.classes)) | {"right": right, "seconds": seconds}

    for name in tqdm(names, "Studies", disable=not progress):
        command = ["shapecore", "study", name, "--dataset", found.name if found.official else dataset]
        variants = {label: scored(variant) for label, variant in QUESTIONS[name].items()}
        record = {"study": name, "data": data, "folds": FOLDS, "variants": variants, **origin}
        record["command"] = shlex.join(command)
        write_record(record, Path(out).expanduser() / found.name / "studies" / f"{name}.json")
        yield record


def _training_shapes(dataset: Dataset) -> tuple[list[Shape], np.ndarray, dict[str, str]]:
    """Up to `PER_CLASS` random training shapes of each class, class by class; their labels; and the bad files."""
    shapes, labels, unreadable = [], [], {}
    for number, label in enumerate(dataset.classes):
        items = [item for item in dataset.items if item.label == label and item.split != "test"]
        for item in (items[k] for k in np.random.default_rng(0).permutation(len(items))[:PER_CLASS]):
            try:
                shape = item.source if isinstance(item.source, Shape) else load(item.source, dataset.up)
                shape.extent()  # which refuses a mesh with no area
            except ShapeError as error:
                unreadable[item.name] = str(error)
            else:
                shapes.append(shape)
                labels.append(number)
        if (count := labels.count(number)) < FOLDS:
            raise DatasetError(f"a study needs {FOLDS} training shapes in each class, and {label!r} has {count}")
    return shapes, np.array(labels), unreadable
