"""Figures with sliders: live widgets under a kernel, and precomputed positions in the built book and on Colab."""

import base64
import gzip
import json
import os
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from html import escape
from itertools import product
from pathlib import Path
from typing import Any

import anywidget
import ipywidgets
import numpy as np
import traitlets
from IPython.display import display

from shapecore.figures.panels import Panel

HERE = Path(__file__).parent
STATIC = "SHAPECORE_STATIC_FIGURES"  # the environment variable that the book's build and tests set


@dataclass(frozen=True)
class Slider:
    """A choice among `values`, which starts at `start` or else at the first."""

    label: str
    values: Sequence[Any]
    start: Any = None

    def start_index(self) -> int:
        return 0 if self.start is None else list(self.values).index(self.start)


def show(*panels: Panel, caption: str) -> None:
    """Display panels side by side, or one under the other on a narrow screen."""
    explore(lambda: panels, caption)


def explore(draw: Callable[..., Sequence[Panel]], caption: str, **sliders: Slider) -> None:
    """Display the panels that `draw` returns, with a slider for each of its arguments."""
    if os.environ.get(STATIC):
        rich: dict[str, Any] = {"text/html": _precomputed(draw, caption, sliders)}
    elif "google.colab" in sys.modules:
        rich = {"text/html": _with_scripts(_precomputed(draw, caption, sliders))}
    else:
        rich = widget_output(_live(draw, caption, sliders))
    display(rich | {"text/plain": f"Figure: {caption}"}, raw=True)


def widget_output(widget: ipywidgets.Widget) -> dict[str, Any]:
    """What makes Jupyter show a widget. Colab's ipywidgets 7 has no method that gives this."""
    view = {"version_major": 2, "version_minor": 0, "model_id": widget.model_id}
    return {"application/vnd.jupyter.widget-view+json": view}


def _as_json(value: Any) -> str:
    def plain(array: Any) -> Any:
        array = np.asarray(array)
        if array.dtype.kind != "f":
            return array.tolist()
        largest = np.abs(array[np.isfinite(array)]).max(initial=1e-12)
        rounded = array.astype(float).round(4 - int(np.ceil(np.log10(largest))))  # as fine as a screen shows
        return np.ma.masked_invalid(rounded).tolist()  # with None for each gap

    return json.dumps(value, default=plain, separators=(",", ":"), allow_nan=False)


def _precomputed(draw: Callable[..., Sequence[Panel]], caption: str, sliders: dict[str, Slider]) -> str:
    pool: dict[str, int] = {}  # a trace or layout that many positions share is stored once
    frames = []
    for values in product(*(slider.values for slider in sliders.values())):
        panels = draw(**dict(zip(sliders, values, strict=True)))
        pieces = [[panel | {"data": None}, *panel["data"]] for panel in panels]
        frames.append([[pool.setdefault(_as_json(piece), len(pool)) for piece in panel] for panel in pieces])
    labels = [[str(value) for value in slider.values] for slider in sliders.values()]
    text = f'{{"pool":[{",".join(pool)}],"frames":{_as_json(frames)},"labels":{_as_json(labels)}}}'
    packed = base64.b64encode(gzip.compress(text.encode(), 6, mtime=0)).decode()
    controls = "".join(
        f'<label><span>{escape(slider.label)}</span><input type="range" min="0" max="{len(slider.values) - 1}" '
        f'value="{slider.start_index()}"><output></output></label>'
        for slider in sliders.values()
    )
    return (
        f'<div class="shapecore-figure" role="figure" data-frames="{packed}">{controls}'
        f'<div class="shapecore-panels"></div><p class="shapecore-caption">{escape(caption)}</p></div>'
    )


def _with_scripts(figure: str) -> str:
    """Colab shows each output as a page of its own, so figures there cannot share one copy of plotly.js."""
    from plotly.offline import get_plotlyjs_version

    style, code = ((HERE / name).read_text("utf-8") for name in ("figure.css", "draw.js"))
    return (
        f'<style>{style}</style>{figure}<script src="https://cdn.plot.ly/plotly-{get_plotlyjs_version()}.min.js">'
        f'</script><script>{code}shapecore.mount([...document.querySelectorAll(".shapecore-figure")].pop())</script>'
    )


class _Panels(anywidget.AnyWidget):
    _esm = (HERE / "draw.js").read_text("utf-8") + (HERE / "widget.js").read_text("utf-8")
    _css = (HERE / "figure.css").read_text("utf-8")
    panels = traitlets.Unicode().tag(sync=True)
    library = traitlets.Unicode().tag(sync=True)


@cache
def _plotly_js() -> ipywidgets.Text:
    from plotly.offline import get_plotlyjs

    return ipywidgets.Text(get_plotlyjs())


def _live(draw: Callable[..., Sequence[Panel]], caption: str, sliders: dict[str, Slider]) -> ipywidgets.VBox:
    figure = _Panels(library=_plotly_js().model_id)
    controls = {
        name: ipywidgets.SelectionSlider(
            options=[(str(value), value) for value in slider.values],
            index=slider.start_index(),
            description=slider.label,
            style={"description_width": "11em"},
            layout={"width": "min(100%, 36em)"},
        )
        for name, slider in sliders.items()
    }

    def update(_change: object = None) -> None:
        figure.panels = _as_json(list(draw(**{name: control.value for name, control in controls.items()})))

    update()
    for control in controls.values():
        control.observe(update, "value")
    return ipywidgets.VBox(
        [*controls.values(), figure, ipywidgets.HTML(f'<p class="shapecore-caption">{escape(caption)}</p>')]
    )
