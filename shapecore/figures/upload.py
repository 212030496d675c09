"""A button that hands the reader's own files to a function."""

import os
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import ipywidgets
from IPython.display import display

from shapecore import Shape, ShapeError, load
from shapecore.figures.sliders import STATIC, widget_output
from shapecore.figures.text import say
from shapecore.reading import READERS

NOTE = "Under a kernel, in JupyterLab or on Colab, a button here takes your files."


def upload(use: Callable[[Shape, str], None]) -> None:
    """Display a button. `use` gets each chosen file's shape and name, and what it displays appears below."""
    if os.environ.get(STATIC):
        return say(NOTE)
    button, output = ipywidgets.FileUpload(accept=",".join(READERS), multiple=True), ipywidgets.Output()

    def receive(change: dict[str, Any]) -> None:
        files = change["new"]
        if isinstance(files, dict):  # as Colab's ipywidgets 7 gives them
            files = [{"name": name, **each} for name, each in files.items()]
        output.clear_output()
        with output, tempfile.TemporaryDirectory() as folder:
            for each in files:
                path = Path(folder, "upload").with_suffix(Path(each["name"]).suffix)
                path.write_bytes(each["content"])
                try:
                    use(load(path), each["name"])
                except ShapeError as error:
                    say(f"{each['name']}: {str(error).removeprefix(f'{path}: ')}")

    button.observe(receive, "value")
    display(widget_output(ipywidgets.VBox([button, output])) | {"text/plain": NOTE}, raw=True)
