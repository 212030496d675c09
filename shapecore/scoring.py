"""Scores of a classifier, and how far to trust them."""

from typing import Any

import numpy as np

Z = 1.959964  # 95% of a Gaussian lies within so many deviations


def score_classes(truth: np.ndarray, predicted: np.ndarray, classes: int) -> dict[str, Any]:
    """Accuracy, its mean over the classes that occur, and the confusion matrix (a row for each true class)."""
    confusion = np.bincount(truth * classes + predicted, minlength=classes**2).reshape(classes, classes)
    sizes = confusion.sum(axis=1)
    return {
        "accuracy": float(confusion.trace() / len(truth)),
        "class_accuracy": float(np.mean(confusion.diagonal()[sizes > 0] / sizes[sizes > 0])),
        "confusion": confusion.tolist(),
    }


def interval(accuracy: float, shapes: int) -> tuple[float, float]:
    """Wilson's 95% interval for an accuracy measured on so many shapes."""
    centre = (accuracy + Z**2 / (2 * shapes)) / (1 + Z**2 / shapes)
    half = Z * np.sqrt(accuracy * (1 - accuracy) / shapes + (Z / (2 * shapes)) ** 2) / (1 + Z**2 / shapes)
    return centre - half, centre + half


def calibration(confidence: np.ndarray, right: np.ndarray) -> dict[str, Any]:
    """The mean confidence and the accuracy in each tenth of the range that has shapes, and their mean gap."""
    tenths = np.minimum((10 * confidence).astype(int), 9)
    bins = [tenths == k for k in np.unique(tenths)]
    said, true = (np.array([values[each].mean() for each in bins]) for values in (confidence, right))
    shapes = [int(each.sum()) for each in bins]
    error = float(np.average(np.abs(said - true), weights=shapes))
    return {"confidence": said.tolist(), "accuracy": true.tolist(), "shapes": shapes, "error": error}


def effect(study: dict[str, Any], label: str) -> tuple[float, float]:
    """A variant's class-mean accuracy less that of the study's first, and half the width of its 95% interval.

    Both were scored on the same shapes, so only the shapes on which they differ add to the noise.
    """
    first, other = next(iter(study["variants"].values())), study["variants"][label]
    gains = np.array(list(other["right"]), int) - np.array(list(first["right"]), int)
    classes = np.split(gains, np.cumsum(np.sum(first["confusion"], axis=1))[:-1])
    spread = np.sqrt(sum(each.var(ddof=1) / len(each) for each in classes)) / len(classes)
    return float(np.mean([each.mean() for each in classes])), float(Z * spread)
