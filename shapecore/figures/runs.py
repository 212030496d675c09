"""Panels drawn from run records."""

from collections.abc import Iterable

from shapecore.figures.panels import Panel, Trace, axis, lines, panel, text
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


def class_map(record: Record, title: str = "") -> Panel:
    """Each scored shape at its place in the run's feature map, marked by its true class."""
    symbols, traces = ("circle", "diamond", "cross", "square", "x", "triangle-up"), []
    for k, label in enumerate(record["data"]["classes"]):
        places = {name: place for name, (truth, *place) in record["feature_map"].items() if truth == label}
        trace: Trace = {"type": "scatter", "mode": "markers", "name": text(label), "hoverinfo": "text"}
        trace |= {"x": [x for x, _ in places.values()], "y": [y for _, y in places.values()]}
        trace |= {"text": [text(f"{name}, called {record['predictions'][name]}") for name in places]}
        traces.append(trace | {"marker": {"size": 6, "symbol": symbols[k % len(symbols)]}})
    axes = {f"{name}axis": axis(f"t-SNE {name}", showticklabels=False, showgrid=False) for name in "xy"}
    return panel(title, traces, 480, wide=True, showlegend=len(traces) <= 12, **axes)


def precision_recall(record: Record, features: Iterable[str], title: str = "") -> Panel:
    """The precision-recall curves of some of a run's features."""
    found = record["retrieval"]
    curves = {name.split()[0]: (found[name]["recall"], found[name]["precision"]) for name in features}
    return lines(curves, "recall", "precision", title, range=[0, 1])
