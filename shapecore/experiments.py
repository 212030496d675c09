"""From raw files to a run record."""

import time
from dataclasses import dataclass, replace
from functools import partial
from os import PathLike
from pathlib import Path

import numpy as np
import torch
from sklearn.pipeline import Pipeline
from torch import nn
from tqdm.auto import tqdm

from shapecore.calibration import calibrate
from shapecore.datasets import Dataset, DatasetError, open_dataset
from shapecore.files import fingerprint
from shapecore.networks.cnn_svm import CnnSvm
from shapecore.networks.compact import Compact
from shapecore.networks.weights import save_weights
from shapecore.projection.batch import Projection, project
from shapecore.recipes import Recipe, recipe_named
from shapecore.records import RESULTS, Record, provenance, write_record
from shapecore.retrieval import feature_map, nearest, score_retrieval
from shapecore.run_folder import run_command, run_paths
from shapecore.schedule import History
from shapecore.scoring import score_classes
from shapecore.shrec import score_shrec
from shapecore.training import Split, device, outputs, process, train, uses_bfloat16


@dataclass(frozen=True)
class Prepared:
    """A data set as images. `dataset` has just the items that could be projected, in the images' order."""

    dataset: Dataset
    splits: dict[str, Split]
    unreadable: dict[str, str]
    fingerprint: str

    def summary(self) -> Record:
        data = self.dataset
        found = {"name": data.name, "classes": data.classes, **data.counts(), "official": data.official}
        return found | {"fingerprint": self.fingerprint, "skipped": data.skipped, "unreadable": self.unreadable}


@dataclass(frozen=True)
class Run:
    """A finished run: its record, and the things that made it."""

    record: Record
    data: Prepared
    network: nn.Module
    svm: Pipeline | None


def prepare(
    dataset: Dataset,
    projection: Projection,
    progress: bool = True,
    names: tuple[str, ...] = ("train", "validation", "test"),
) -> Prepared:
    """Project a data set and divide it into its splits, none of which may be empty."""
    projected = project([item.source for item in dataset.items], projection, progress, dataset.up)
    unreadable = {dataset.items[index].name: cause for index, cause in projected.failed.items()}
    dataset = replace(dataset, items=[dataset.items[index] for index in projected.kept])
    numbers = {label: number for number, label in enumerate(dataset.classes)}
    labels = np.array([numbers[item.label] for item in dataset.items])
    splits = {}
    for name in names:
        if not dataset.counts()[name]:
            causes = "".join(f"\n  {file}: {cause}" for file, cause in list(unreadable.items())[:10])
            raise DatasetError(f"{dataset.name} has no readable shape in its {name} split{causes}")
        rows = np.flatnonzero([item.split == name for item in dataset.items])
        splits[name] = Split(projected.images, rows, labels[rows])
    files = [(item.name, item.label, item.split) for item in dataset.items]
    return Prepared(dataset, splits, unreadable, fingerprint(files, projected.digests))


def reproduce(
    recipe: Recipe | str,
    dataset: str | PathLike[str] = "toy",
    seed: int = 0,
    out: str | PathLike[str] | None = "runs",
    trial: bool = False,
    progress: bool = True,
) -> Run:
    """Train and score a recipe.

    The record and the weights go to `out/<dataset>/<experiment>/`, and a run that was interrupted carries
    on from its checkpoint there. With `out=None` nothing is kept. A `trial` is scored on the validation
    split instead of the test split: use trials to choose settings.
    """
    recipe = recipe_named(recipe) if isinstance(recipe, str) else recipe
    if out is not None and Path(out).resolve().is_relative_to(RESULTS):
        raise ValueError(f"{RESULTS} holds the project's own records; choose another folder")
    origin, started = provenance(), time.perf_counter()
    say = tqdm.write if progress else len
    # The network comes first, so that missing weights stop a run before a long download or projection.
    pretrained = recipe.network(None) if recipe.network.keywords.get("weights") else None
    found = open_dataset(dataset, progress)
    say(str(found))
    data = prepare(found, recipe.images, progress)
    for name, cause in (found.skipped | data.unreadable).items():
        say(f"Left out {name}: {cause}")
    preparing = time.perf_counter() - started

    run = f"{'trial' if trial else 'seed'}{seed}"
    with run_paths(out, recipe, data.dataset.name, data.fingerprint, run) as (path, checkpoint):
        network, history = fit(recipe, len(data.dataset.classes), data.splits, seed, checkpoint, progress)
        started = time.perf_counter()
        scores, svm = _score(recipe, network, pretrained, data, "validation" if trial else "test")
        training = sum(epoch["seconds"] for epoch in history)
        accelerator = torch.cuda.get_device_name() if device().type == "cuda" else device().type
        origin["hardware"] |= {"device": accelerator, "bfloat16": uses_bfloat16(recipe.schedule)}
        record = {
            "recipe": {
                "name": recipe.name,
                "changes": dict(recipe.changes),
                "seed": seed,
                **recipe.settings(),
                "epochs_run": len(history),
                "best_epoch": recipe.schedule.kept_epoch(history)["epoch"],
                "stopped": "schedule" if len(history) == recipe.schedule.epochs else "levelled off",
            },
            "data": data.summary(),
            "history": history,
            **scores,
            "seconds": preparing + training + time.perf_counter() - started,
            **origin,
            "command": run_command(recipe, found.name if found.official else str(dataset), seed, trial),
        }
        if path and process().is_main_process:
            if not trial:
                save_weights(
                    network, path.with_suffix(".safetensors"), recipe=record["recipe"], classes=data.dataset.classes
                )
            write_record(record, path)
            say(f"Wrote {path}")
    return Run(record, data, network, svm)


def fit(
    recipe: Recipe, classes: int, splits: dict[str, Split], seed: int, checkpoint: Path | None, progress: bool
) -> tuple[nn.Module, History]:
    """The recipe's network, trained on the "train" and "validation" splits."""
    torch.manual_seed(seed)
    training, validation = splits["train"], splits["validation"]
    network = build_network(recipe, classes, training)
    augment = partial(recipe.augment, classes=classes) if recipe.augment else None
    history = train(network, training, validation, recipe.schedule, seed, checkpoint, progress, augment)
    if isinstance(network, Compact):
        calibrate(network, training, validation)
    return network, history


def build_network(recipe: Recipe, classes: int, training: Split) -> nn.Module:
    """The recipe's untrained network."""
    return recipe.network(classes, training.mean()) if recipe.network.func is CnnSvm else recipe.network(classes)


def _score(
    recipe: Recipe, network: nn.Module, pretrained: nn.Module | None, data: Prepared, name: str
) -> tuple[Record, Pipeline | None]:
    split, classes, svm = data.splits[name], data.dataset.classes, None
    items = [data.dataset.items[row] for row in split.rows]

    def scored(predicted: np.ndarray) -> Record:
        names = {item.name: classes[k] for item, k in zip(items, predicted, strict=True)}
        return score_classes(split.labels, predicted, len(classes)) | {"predictions": names}

    features = outputs(network, split)
    predicted = features.pop("scores").argmax(axis=1)
    scores = scored(predicted)
    if recipe.svm:
        training = data.splits["train"]
        known = outputs(network, training)["features"]
        svm = recipe.svm().fit(known, training.labels)
        predicted = svm.predict(features["features"])
        scores = scored(predicted) | {"softmax": scores}
        if name == "validation":  # the other reading of the features' scale costs nothing to try
            other = recipe.svm(standardize=not recipe.settings()["svm"]["standardize"]).fit(known, training.labels)
            scores["other_scaling"] = scored(other.predict(features["features"]))
    descriptors = features["pooled" if "pooled" in features else "features"]  # what the classifier is given
    firsts = np.unique(split.labels, return_index=True)[1]
    scores["neighbours"] = {items[k].name: [items[j].name for j in nearest(descriptors, k)] for k in firsts}
    places = feature_map(descriptors).astype(float).round(1).tolist() if len(items) > 1 else [[0, 0]]
    scores["feature_map"] = {item.name: [item.label, *place] for item, place in zip(items, places, strict=True)}
    if pretrained:
        before = outputs(pretrained, split)
        features |= {f"{layer} before fine-tuning": before[layer] for layer in features}
    if items[0].sublabel:
        kinds = np.array([(item.label, item.sublabel) for item in items]).T
        scores["shrec"] = {layer: score_shrec(values, predicted, *kinds) for layer, values in features.items()}
    if np.bincount(split.labels).max() < 2:
        features = {}  # no query has anything to find
    retrieval = {layer: score_retrieval(values, split.labels) for layer, values in features.items()}
    return {"split": name, **scores, "retrieval": retrieval}, svm
