"""Scores of a classifier, and how far to trust them."""

from typing import Any

import numpy as np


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
    z = 1.959964
    centre = (accuracy + z**2 / (2 * shapes)) / (1 + z**2 / shapes)
    half = z * np.sqrt(accuracy * (1 - accuracy) / shapes + (z / (2 * shapes)) ** 2) / (1 + z**2 / shapes)
    return centre - half, centre + half
