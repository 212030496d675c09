"""The chapters' files. `pytest --nbval book/` runs them, and test_site.py looks at them in a browser."""

import runpy
import shutil
from pathlib import Path

import jupytext
import nbformat
import pytest
import yaml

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


def test_one_command_applies_the_address_everywhere(tmp_path):
    book = shutil.copytree(ROOT / "book", tmp_path / "book", ignore=shutil.ignore_patterns("_build", "runs"))
    apply_address = runpy.run_path(str(ROOT / "scripts" / "apply_address.py"))["apply_address"]
    for name in ("first", "second"):
        apply_address(f"https://github.com/example/{name}.git", book)
    assert yaml.safe_load((book / "_config.yml").read_text("utf-8"))["repository"]["url"].endswith("example/second")
    set_ups = {first_code(path) for pattern in ("*.py", "*.ipynb") for path in book.glob(pattern)}
    assert len(set_ups) == 1 and 'ADDRESS = "https://github.com/example/second"\n' in set_ups.pop()
    with pytest.raises(SystemExit, match="OWNER"):
        apply_address('https://github.com/a/b"; print()', book)


def first_code(path):
    return next(cell.source for cell in jupytext.read(path).cells if cell.cell_type == "code")
