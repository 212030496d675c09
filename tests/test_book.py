"""The chapters' files. `pytest --nbval book/` runs them, and test_site.py looks at them in a browser."""

from pathlib import Path

import jupytext
import nbformat
import pytest

ROOT = Path(__file__).parents[1]
CHAPTERS = sorted({path.stem for pattern in ("book/*.py", "book/*.ipynb") for path in ROOT.glob(pattern)})


@pytest.mark.parametrize("chapter", CHAPTERS)
def test_the_pair_is_in_step(chapter):
    cells = [
        [(cell.cell_type, cell.source, cell.metadata.get("tags")) for cell in jupytext.read(path).cells]
        for path in (ROOT / "book" / f"{chapter}.py", ROOT / "book" / f"{chapter}.ipynb")
    ]
    assert cells[0] == cells[1], "run `make notebooks`"


@pytest.mark.parametrize("chapter", CHAPTERS)
def test_the_notebook_was_run_and_is_small(chapter):
    path = ROOT / "book" / f"{chapter}.ipynb"
    counts = [cell.execution_count for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]
    assert counts == list(range(1, len(counts) + 1)), "nbval passes a notebook that never ran; run `make notebooks`"
    assert path.stat().st_size < 60_000
    assert f"{chapter}\n" in (ROOT / "book" / "_toc.yml").read_text("utf-8")
