"""Recognising 3D shapes from 2D projections. Importing this package does not import torch."""

from shapecore.projection.cloud import cloud_views
from shapecore.projection.panorama import panoramas
from shapecore.reading import load
from shapecore.shape import Shape, ShapeError

__all__ = ["Shape", "ShapeError", "cloud_views", "load", "panoramas"]
