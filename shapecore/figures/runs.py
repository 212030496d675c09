"""Panels drawn from run records."""

from collections.abc import Iterable

from shapecore.figures.panels import Panel, lines
from shapecore.records import Record


def training_curves(record: Record) -> list[Panel]:
    """The loss and the validation accuracy, by epoch."""
    column = {key: [row[key] for row in record["history"]] for key in record["history"][0]}
    losses = {"training": (column["epoch"], column["loss"]), "validation": (column["epoch"], column["validation_loss"])}
    accuracy = {"validation": (column["epoch"], [100 * each for each in column["validation_accuracy"]])}
    return [
        lines(losses, "epoch", f"{record['recipe']['schedule']['loss']} loss", "Loss", rangemode="tozero"),
        lines(accuracy, "epoch", "accuracy (%)", "Validation accuracy"),
    ]


def precision_recall(record: Record, features: Iterable[str], title: str = "") -> Panel:
    """The precision-recall curves of some of a run's features."""
    found = record["retrieval"]
    curves = {name.split()[0]: (found[name]["recall"], found[name]["precision"]) for name in features}
    return lines(curves, "recall", "precision", title, range=[0, 1])
