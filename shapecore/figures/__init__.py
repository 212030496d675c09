"""Plots, tables and sliders for the book and for your own notebooks."""

from shapecore.figures.panels import bars, confusion, heatmap, lines, pictures, solid
from shapecore.figures.sliders import Slider, explore, show
from shapecore.figures.text import say, show_source, table

__all__ = [
    "Slider", "bars", "confusion", "explore", "heatmap", "lines", "pictures", "say", "show", "show_source",
    "solid", "table",
]  # fmt: skip
