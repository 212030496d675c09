"""Panels: plotly figures as plain dictionaries, which are quick enough to remake at each move of a slider."""

import base64
import io
from collections.abc import Mapping, Sequence
from html import escape
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from shapecore.shape import Shape

Panel = dict[str, Any]
Trace = dict[str, Any]

# Okabe and Ito's palette, which colour-blind readers can tell apart, with grey for its black.
BLUE, ORANGE, GREEN, RED, SKY, PINK, GREY = "#0072B2", "#E69F00", "#009E73", "#D55E00", "#56B4E9", "#CC79A7", "#999999"
COLOURS = [BLUE, ORANGE, GREEN, RED, SKY, PINK, GREY]
CLEAR, FAINT = "rgba(0,0,0,0)", "rgba(128,128,128,0.25)"


def text(value: object) -> str:
    """Plotly reads tags in its labels, so names from users' files are escaped."""
    return escape(str(value), quote=False)


def axis(title: str, **settings: Any) -> dict[str, Any]:
    return {
        "title": {"text": text(title), "standoff": 6},
        "gridcolor": FAINT,
        "zeroline": False,
        "automargin": True,
    } | settings


def panel(title: str, traces: Sequence[Trace], height: int = 300, wide: bool = False, **layout: Any) -> Panel:
    """Any plotly traces and layout in the book's style. A `wide` panel has a row to itself."""
    style = {
        "height": height,
        "margin": {"l": 10, "r": 10, "t": 8, "b": 10},
        "paper_bgcolor": CLEAR,
        "plot_bgcolor": CLEAR,
        "colorway": COLOURS,
        "showlegend": False,
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
        "uirevision": 1,  # a slider keeps the reader's camera and zoom
    }
    return {"title": title, "wide": wide, "data": list(traces), "layout": style | layout}


def trace_3d(points: ArrayLike, colour: Any = ORANGE, mode: str = "lines", size: float = 4) -> Trace:
    """Points (n, 3) as "lines" or "markers" to add to `solid`. A row of NaN breaks a line."""
    x, y, z = np.asarray(points, float).T
    style = {
        "line": {"color": colour, "width": size},
        "marker": {"color": colour, "size": size, "colorscale": "Viridis", "symbol": "square"},  # quickest to draw
    }
    return {"type": "scatter3d", "mode": mode, "x": x, "y": y, "z": z, "hoverinfo": "skip", **style}


def solid(
    shape: Shape, title: str = "", extra: Sequence[Trace] = (), reach: float | None = None, opacity: float = 1
) -> Panel:
    """A mesh or a cloud that the reader can turn. `reach` fixes each axis from -reach to reach."""
    x, y, z = shape.vertices.T
    if len(shape.faces):
        i, j, k = shape.faces.T
        look = {"color": SKY, "flatshading": True, "opacity": opacity, "lighting": {"ambient": 0.55, "diffuse": 0.6}}
        body = {"type": "mesh3d", "x": x, "y": y, "z": z, "i": i, "j": j, "k": k, "hoverinfo": "skip", **look}
    else:
        body = trace_3d(shape.vertices, z, "markers", 2)
    limits = {"range": [-reach, reach]} if reach else {}
    # WebGL shows a translucent grey as white on a white page.
    grid = {"showbackground": False, "showticklabels": False, "gridcolor": GREY, "nticks": 4, **limits}
    scene = {f"{name}axis": axis(name, **grid) for name in "xyz"}
    eye = np.array([-1.0, -1.3, 0.85]) * (1.15 if reach else 1.45)
    camera = {"eye": dict(zip("xyz", eye.tolist(), strict=True)), "center": {"x": 0, "y": 0, "z": -0.15}}
    view = {"aspectmode": "cube" if reach else "data", "camera": camera}
    return panel(title, [body, *extra], 330, scene=scene | view, margin=dict.fromkeys("lrtb", 0))


def heatmap(
    image: np.ndarray,
    title: str = "",
    unit: str = "depth",
    limits: tuple[float, float] | None = None,
    wide: bool = False,
) -> Panel:
    """A panorama (rows, columns), with its angles along the bottom."""
    step = 360 / image.shape[1]
    bar = {"title": {"text": text(unit), "side": "right"}, "thickness": 10, "outlinewidth": 0, "xpad": 4}
    trace = {"type": "heatmap", "z": image, "x0": step / 2, "dx": step, "colorscale": "Viridis", "colorbar": bar}
    trace |= {"hovertemplate": "%{x:.0f}°, row %{y}: %{z}<extra></extra>"}
    trace |= {"zmin": limits[0], "zmax": limits[1]} if limits else {}
    angles = axis("angle (degrees)", tickvals=[0, 90, 180, 270, 360], range=[0, 360], showgrid=False)
    return panel(title, [trace], 220, wide, xaxis=angles, yaxis=axis("row", autorange="reversed", showgrid=False))


def lines(series: Mapping[str, tuple[ArrayLike, ArrayLike]], x: str, y: str, title: str = "", **y_axis: Any) -> Panel:
    """Named curves of (xs, ys), on axes labelled `x` and `y`."""
    traces = [
        {"type": "scatter", "mode": "lines", "name": text(name), "x": np.asarray(xs), "y": np.asarray(ys)}
        | {"line": {"dash": ("solid", "dash", "dot")[k % 3]}}
        for k, (name, (xs, ys)) in enumerate(series.items())
    ]
    return panel(title, traces, 330, showlegend=len(traces) > 1, xaxis=axis(x), yaxis=axis(y, **y_axis))


def bars(values: Mapping[str, float], unit: str, title: str = "", colours: Sequence[str] | str = BLUE) -> Panel:
    """A labelled bar for each name."""
    trace: Trace = {
        "type": "bar",
        "orientation": "h",
        "y": [text(name) for name in values],
        "x": list(map(float, values.values())),
    }
    trace |= {"marker": {"color": colours}, "texttemplate": "%{x:.4~g}", "cliponaxis": False}
    names = axis("", autorange="reversed", type="category", dtick=1, ticksuffix=" ")
    return panel(title, [trace], 70 + 24 * len(values), xaxis=axis(unit), yaxis=names)


def confusion(matrix: ArrayLike, classes: Sequence[str], title: str = "") -> Panel:
    """Counts, with a row for each true class, shaded by their share of the row."""
    counts, names = np.asarray(matrix), [text(name) for name in classes]
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    trace = {"type": "heatmap", "z": shares, "x": names, "y": names, "zmin": 0, "zmax": 1, "showscale": False}
    trace |= {
        "text": np.where(counts > 0, counts.astype(str), ""),
        "texttemplate": "%{text}" if len(names) < 20 else "",
    }
    trace |= {"colorscale": [[0, "#f4f8fb"], [0.05, "#cfe4f2"], [1, BLUE]]}
    trace |= {"hovertemplate": "%{y} taken for %{x}: %{text}<extra></extra>"}
    ticks = {"type": "category", "dtick": 1, "showgrid": False, "tickfont": {"size": 11 if len(names) < 20 else 8}}
    layout = {"xaxis": axis("predicted", tickangle=-60, **ticks), "yaxis": axis("true", autorange="reversed", **ticks)}
    return panel(title, [trace], 380 if len(names) < 20 else 640, len(names) >= 20, **layout)  # type: ignore[arg-type]


def pictures(
    images: Sequence[np.ndarray], labels: Sequence[str], title: str = "", columns: int = 4, wide: bool = False
) -> Panel:
    """A labelled grid of square pictures: RGBA bytes (n, n, 4), or colours from 0 to 1 as (3, n, n)."""
    traces: list[Trace] = []
    for k, image in enumerate(images):
        pixels = image if image.dtype == np.uint8 else (255 * image.transpose(1, 2, 0)).round().astype(np.uint8)
        png, step = io.BytesIO(), 0.94 / len(pixels)
        Image.fromarray(pixels).save(png, "png")
        corner = {"x0": k % columns + 0.03 + step / 2, "y0": k // columns * 1.3 + step / 2, "dx": step, "dy": step}
        source = f"data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}"
        traces.append({"type": "image", "source": source, "hoverinfo": "skip", **corner})
    places, rows = np.arange(len(images)), -(-len(images) // columns)
    notes = {"x": places % columns + 0.5, "y": places // columns * 1.3 + 1.1, "text": [text(each) for each in labels]}
    traces.append({"type": "scatter", "mode": "text", "hoverinfo": "skip", "cliponaxis": False, **notes})
    hidden = {"visible": False, "fixedrange": True}
    layout = {
        "xaxis": hidden | {"range": [0, columns]},
        "yaxis": hidden | {"range": [1.3 * rows, 0], "scaleanchor": "x"},
    }
    height = int(1.3 * rows * min(200, (640 if wide else 260) / columns)) + 18
    return panel(title, traces, height, wide, **layout) | {"aspect": 1.3 * rows / columns}  # type: ignore[arg-type]
