"""The rows of the book's tables, computed from run records and published figures."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from shapecore.published import METHOD_OF, PUBLISHED
from shapecore.records import Record
from shapecore.scoring import interval

Row = dict[str, Any]


def data_label(record: Record) -> str:
    """What a run was really made on, partial sets and point clouds included."""
    data = record["data"]
    if data["name"] == "toy":
        return "generated shapes"
    if not data["official"]:
        return data["name"]
    found, official = data["train"] + data["validation"] + data["test"], sum(data["official"].values())
    name, _, points = data["name"].replace("modelnet", "ModelNet").partition("-")
    kind = "point clouds" if points else "meshes"
    return f"{name} {kind}" if found == official else f"{name}, {found:,} of {official:,} {kind}"


def run_label(record: Record) -> str:
    """The experiment, with any changed settings."""
    changes = ", ".join(f"{key}={value}" for key, value in record["recipe"]["changes"].items())
    return record["recipe"]["name"] + (f" ({changes})" if changes else "")


def by_seed(records: Iterable[Record]) -> list[list[Record]]:
    """The records, grouped so that those of a group differ only in their seed."""
    groups = defaultdict(list)
    for record in records:
        groups[record["data"]["fingerprint"], run_label(record), record["split"]].append(record)
    return list(groups.values())


def with_interval(scores: list[Record]) -> str:
    """The mean accuracy of some seeds in percent, with the 95% interval for that many shapes."""
    mean = float(np.mean([each["accuracy"] for each in scores]))
    low, high = interval(mean, len(scores[0]["predictions"]))
    return f"{100 * mean:.1f} ({100 * low:.1f}–{100 * high:.1f})"


def _training(runs: list[Record]) -> str:
    recipe, epochs = runs[0]["recipe"], [run["recipe"]["epochs_run"] for run in runs]
    span = str(epochs[0]) if min(epochs) == max(epochs) else f"{min(epochs)}–{max(epochs)}"
    whole = all(run["recipe"]["stopped"] == "schedule" for run in runs)
    length = f"{span} epoch{'s' * (span != '1')}"
    length = length if whole else f"{span} of {recipe['schedule']['epochs']} epochs, levelled off"
    return f"{length}; {len(runs)} seed{'s' * (len(runs) > 1)}"


def accuracy_rows(records: Iterable[Record]) -> list[Row]:
    """Each experiment's accuracy on its scored split, beside its paper's."""
    rows = []
    for runs in by_seed(records):
        method, dataset = METHOD_OF.get(runs[0]["recipe"]["name"]), runs[0]["data"]["name"].removesuffix("-points")
        papers = [str(each.accuracy) for each in PUBLISHED if (each.method, each.dataset) == (method, dataset)]
        row = {"Experiment": run_label(runs[0]), "Accuracy (%)": with_interval(runs)}
        row["Published (%)"] = " or ".join(papers) or "–"
        rows.append(row | {"Data": data_label(runs[0]), "Training": _training(runs)})
    return rows


def comparison_rows(records: Iterable[Record], dataset: str) -> list[Row]:
    """Our runs on a data set, then the published methods: Yin's Table 1 and Hoang's Figure 8."""
    rows: list[Row] = []
    for runs in by_seed(each for each in records if each["data"]["name"].removesuffix("-points") == dataset):
        variants = {"": runs} | ({", softmax": [run["softmax"] for run in runs]} if "softmax" in runs[0] else {})
        for suffix, scores in variants.items():
            row = {"Method": run_label(runs[0]) + suffix, "Accuracy (%)": with_interval(scores)}
            row["Class mean (%)"] = f"{100 * np.mean([each['class_accuracy'] for each in scores]):.1f}"
            rows.append(row | {"Source": f"Ours: {data_label(runs[0])}; {_training(runs)}"})
    for each in PUBLISHED:
        if each.dataset == dataset:
            row = {"Method": each.method, "Accuracy (%)": str(each.accuracy), "Class mean (%)": "–"}
            rows.append(row | {"Source": each.source, "quoted": True})
    return rows


def mean_maps(runs: Sequence[Record]) -> dict[str, float]:
    """The mAP of each feature, in percent, as a mean over seeds."""
    return {
        name: 100 * float(np.mean([run["retrieval"][name]["map"] for run in runs])) for name in runs[0]["retrieval"]
    }


def retrieval_rows(records: Iterable[Record], dataset: str) -> list[Row]:
    """The mAP of each feature, before and after training, then the published ones: Yin's Table 2."""
    rows: list[Row] = []
    untuned = "mAP before fine-tuning (%)"
    for runs in by_seed(each for each in records if each["data"]["name"].removesuffix("-points") == dataset):
        maps = mean_maps(runs)
        for name in (name for name in maps if not name.endswith("before fine-tuning")):
            before = maps.get(f"{name} before fine-tuning")
            row = {"Method": run_label(runs[0]), "Feature": name}
            row |= {untuned: f"{before:.1f}" if before else "–", "mAP (%)": f"{maps[name]:.1f}"}
            rows.append(row | {"Source": f"Ours: {data_label(runs[0])}"})
    for each in PUBLISHED:
        if each.dataset == dataset and each.map:
            row = {"Method": each.method, "Feature": "–", untuned: "–", "mAP (%)": str(each.map)}
            rows.append(row | {"Source": each.source, "quoted": True})
    return rows


def trial_rows(records: Iterable[Record]) -> list[Row]:
    """CNN-SVM trials: the validation accuracy of the softmax, and of the SVM on raw and standardized features."""
    rows = []
    for runs in by_seed(records):
        svms = [runs, [run["other_scaling"] for run in runs]]
        raw, scaled = reversed(svms) if runs[0]["recipe"]["svm"]["standardize"] else svms
        row = {"Trial": run_label(runs[0]), "Training": _training(runs)}
        row["Softmax (%)"] = with_interval([run["softmax"] for run in runs])
        rows.append(row | {"SVM (%)": with_interval(raw), "SVM, standardized (%)": with_interval(scaled)})
    return rows


def model_rows(measured: Iterable[Record]) -> list[Row]:
    """The shipped models on test shapes that were moved, scaled, reordered and turned."""
    return [
        {
            "Model": record["model"],
            "Test shapes": label,
            "Accuracy (%)": with_interval([found]),
            "Unsure (%)": f"{100 * found['unsure']:.1f}",
            "Calibration gap (%)": f"{100 * found['calibration']['error']:.1f}",
            "mAP (%)": f"{100 * found['map']:.1f}",
        }
        for record in measured
        for label, found in record["conditions"].items()
    ]


def command_rows(records: Iterable[Record]) -> list[Row]:
    """Each single run: how to make it again, and what it cost."""
    return [
        {
            "Command": record["command"],
            "Accuracy (%)": with_interval([record]),
            "Minutes": round(record["seconds"] / 60),
            "Hardware": "{cores} cores, {processor}".format(**record["hardware"])
            if record["hardware"]["device"] == "cpu"
            else record["hardware"]["device"],
            "Commit": (record["commit"] or "–")[:7],
        }
        for record in records
    ]


def as_markdown(rows: list[Row]) -> str:
    """A table for the README."""
    lines = [list(rows[0]), ["---"] * len(rows[0]), *(row.values() for row in rows)]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)
