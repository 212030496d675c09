"""Plots, tables and sliders for the book and for your own notebooks."""

from shapecore.figures.panels import bars, confusion, heatmap, lines, pictures, solid, trace_3d
from shapecore.figures.rendering import render
from shapecore.figures.runs import class_map, precision_recall, study_effects, training_curves
from shapecore.figures.sliders import Slider, explore, show
from shapecore.figures.text import say, show_source, table
from shapecore.figures.upload import upload

__all__ = [
    "Slider", "bars", "class_map", "confusion", "explore", "heatmap", "lines", "pictures", "precision_recall",
    "render", "say", "show", "show_source", "solid", "study_effects", "table", "trace_3d", "training_curves",
    "upload",
]  # fmt: skip
