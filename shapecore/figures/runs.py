"""Panels drawn from run records."""

from collections.abc import Iterable

import numpy as np

from shapecore.figures.panels import BLUE, GREY, RED, Panel, Trace, axis, lines, panel, text
from shapecore.records import Record
from shapecore.scoring import effect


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
    symbols, traces, names = ("circle", "diamond", "cross", "square", "x", "triangle-up"), [], []
    for k, label in enumerate(record["data"]["classes"]):
        places = {name: place for name, (truth, *place) in record["feature_map"].items() if truth == label}
        trace: Trace = {"type": "scatter", "mode": "markers", "name": text(label), "hoverinfo": "text"}
        trace |= {"x": [x for x, _ in places.values()], "y": [y for _, y in places.values()]}
        trace |= {"text": [text(f"{name}, called {record['predictions'][name]}") for name in places]}
        traces.append(trace | {"marker": {"size": 6, "symbol": symbols[k % len(symbols)]}})
        if places:  # there are more classes than colours, so each is named where it lies
            x, y = np.median(list(places.values()), axis=0)
            tag = {"showarrow": False, "bgcolor": "rgba(255,255,255,0.75)", "font": {"color": "black"}}
            names.append({"x": x, "y": y, "text": text(label), **tag})
    axes = {f"{name}axis": axis(f"t-SNE {name}", showticklabels=False, showgrid=False) for name in "xy"}
    return panel(title, traces, 480, wide=True, showlegend=len(traces) <= 12, annotations=names, **axes)


def study_effects(study: Record, title: str = "") -> Panel:
    """Each variant's gain over the study's first, with its 95% interval. Grey is within the noise."""
    gains, halves = zip(*([100 * each for each in effect(study, label)] for label in study["variants"]), strict=True)
    names = [text(f"{label}: {each['class_accuracy']:.1%}") for label, each in study["variants"].items()]
    colours = [
        GREY if abs(gain) <= half else BLUE if gain > 0 else RED for gain, half in zip(gains, halves, strict=True)
    ]
    trace: Trace = {"type": "scatter", "mode": "markers", "x": gains, "y": names}
    trace |= {"error_x": {"array": halves, "color": GREY}, "marker": {"size": 10, "color": colours}}
    trace |= {"hovertemplate": "%{x:+.1f} points<extra></extra>"}
    layout: dict = {
        "xaxis": axis("gain (percentage points)", zeroline=True, zerolinecolor=GREY),
        "yaxis": axis("", type="category", range=[len(names) - 0.5, -0.5], dtick=1, ticksuffix=" "),
    }
    return panel(title, [trace], 70 + 30 * len(names), **layout)


def precision_recall(record: Record, features: Iterable[str], title: str = "") -> Panel:
    """The precision-recall curves of some of a run's features."""
    found = record["retrieval"]
    curves = {name.split()[0]: (found[name]["recall"], found[name]["precision"]) for name in features}
    return lines(curves, "recall", "precision", title, range=[0, 1])
