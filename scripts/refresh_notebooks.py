"""Run each chapter's .py file and store the result as its notebook; then update the README's table.

Only the plain form of each output is stored, which keeps the notebooks small. Give chapters' names to
refresh just those. JupyterLab saves both files of a pair, so edits made there are not lost.
"""

import os
import re
import sys
from pathlib import Path

import jupytext
import nbformat
from nbclient import NotebookClient

from shapecore.figures.sliders import STATIC
from shapecore.records import find_records
from shapecore.tables import accuracy_rows, as_markdown

ROOT = Path(__file__).resolve().parents[1]


def refresh(source: Path) -> None:
    notebook = jupytext.read(source)
    NotebookClient(notebook, record_timing=False, resources={"metadata": {"path": source.parent}}).execute()
    notebook.metadata = {"kernelspec": notebook.metadata.kernelspec, "language_info": {"name": "python"}}
    for number, cell in enumerate(notebook.cells):
        cell.id = f"cell-{number}"
        for output in cell.get("outputs", []):
            if "data" in output:
                output.data = {"text/plain": output.data["text/plain"]}
    nbformat.write(notebook, source.with_suffix(".ipynb"))


def main(names: list[str]) -> None:
    os.environ[STATIC] = "1"
    for source in sorted(ROOT.glob("book/*.py")):
        if source.stem in names or not names:
            print(f"Running {source.name}", flush=True)
            refresh(source)
    readme, table = ROOT / "README.md", as_markdown(accuracy_rows(find_records()))
    text = re.sub(r"(?m)^\| Experiment \|.*(\n\|.*)*", lambda _: table, readme.read_text("utf-8"))
    readme.write_text(text, "utf-8", newline="\n")


if __name__ == "__main__":
    main(sys.argv[1:])
