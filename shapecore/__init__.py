"""Recognising 3D shapes from 2D projections. Importing this package does not import torch."""

from typing import TYPE_CHECKING, Any

from shapecore.projection.cloud import cloud_views
from shapecore.projection.panorama import panoramas
from shapecore.reading import load
from shapecore.shape import Shape, ShapeError

if TYPE_CHECKING:
    from shapecore.classifier import ShapeClassifier, pretrained

__all__ = ["Shape", "ShapeClassifier", "ShapeError", "cloud_views", "load", "panoramas", "pretrained"]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'shapecore' has no attribute {name!r}")
    from shapecore import classifier  # which imports torch

    return getattr(classifier, name)
