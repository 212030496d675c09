"""The built book, and one chapter in JupyterLab, in Chromium."""

import os
import re
import shutil
import subprocess
import sys
from html import unescape
from pathlib import Path
from urllib.parse import unquote, urlsplit

import nbformat
import pytest
import yaml
from browsing import CHROMIUM, in_jupyterlab, local_page
from helpers import off_text, write
from playwright.sync_api import expect
from plotly.offline import get_plotlyjs

from shapecore.figures import Slider, bars, explore, sliders
from shapecore.toys import toy

BOOK = Path(__file__).parents[1] / "book"
PLOTTED = "figure => JSON.stringify([...figure.querySelectorAll('.js-plotly-plot')].map(plot => plot.data))"

pytestmark = pytest.mark.skipif(not CHROMIUM and not os.environ.get("CI"), reason="needs Chromium on the PATH")


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    out = tmp_path_factory.mktemp("site")
    build = [Path(sys.executable).with_name("jupyter-book"), "build", BOOK, "-W", "-n", "--keep-going"]
    subprocess.run([*build, "--path-output", out], check=True)
    return out / "_build" / "html"


@pytest.fixture
def page():
    with local_page() as page:
        yield page


@pytest.mark.parametrize("chapter", sorted(path.stem for path in BOOK.glob("*.py")))
def test_every_figure_draws_and_every_slider_changes_it(site, page, chapter):
    page.goto((site / f"{chapter}.html").as_uri())
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    figures = page.locator(".shapecore-figure").all()
    assert figures
    for figure in figures:
        figure.scroll_into_view_if_needed()
        expect(figure).to_have_attribute("data-frame", re.compile(r"\d"), timeout=60_000)
        for slider in reversed(figure.locator("input").all()):
            frame, before = figure.get_attribute("data-frame"), figure.evaluate(PLOTTED)
            slider.press("ArrowLeft" if slider.input_value() == slider.get_attribute("max") else "ArrowRight")
            expect(figure).not_to_have_attribute("data-frame", frame, timeout=60_000)
            assert figure.evaluate(PLOTTED) != before


def test_pages_are_small_and_their_links_lead_somewhere(site):
    pages = [path for path in site.rglob("*.html") if "_static" not in path.parts]
    assert len(pages) > 10
    for path in pages:
        assert path.stat().st_size < 3_000_000, path
        for link in re.findall(r'<(?:a|img|script|link)\b[^>]*?\b(?:href|src)="([^"]+)"', path.read_text("utf-8")):
            parts = urlsplit(unescape(link))
            if not parts.scheme:
                target = path.parent / unquote(parts.path) if parts.path else path
                assert target.exists(), (path, link)
                assert not parts.fragment or f'id="{parts.fragment}"' in target.read_text("utf-8"), (path, link)


def test_no_page_is_wider_than_a_phone(site, page):
    page.set_viewport_size({"width": 390, "height": 800})
    page.route("**/{plotly.min,draw}.js", lambda route: route.abort())  # figures take the width that they are given
    for path in [*site.glob("*.html"), *site.glob("reference/*.html")]:
        page.goto(path.as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") <= 390, path


def test_the_colab_button_shows_only_with_an_address(site):
    address = yaml.safe_load((BOOK / "_config.yml").read_text("utf-8"))["repository"]["url"]
    buttons = re.findall(r'href="https://colab.research.google.com/([^"]*)', (site / "clouds.html").read_text("utf-8"))
    assert buttons == ([f"github/{urlsplit(address).path[1:]}/blob/main/book/clouds.ipynb"] if address else [])


def test_a_figure_for_colab_works_on_a_page_of_its_own(page, monkeypatch):
    shown = []
    monkeypatch.setitem(sys.modules, "google.colab", None)
    monkeypatch.delenv(sliders.STATIC)
    monkeypatch.setattr(sliders, "display", lambda bundle, raw: shown.append(bundle["text/html"]))
    explore(lambda n: [bars({"a": n}, "units", f"Bar {n}")], "A caption.", n=Slider("n", [1, 2]))
    page.route("https://cdn.plot.ly/plotly-*.min.js", lambda route: route.fulfill(body=get_plotlyjs()))
    page.set_content(shown[0])
    expect(page.locator(".bartext")).to_have_text("1")
    page.locator("input").press("ArrowRight")
    expect(page.locator(".bartext")).to_have_text("2")


def test_sliders_are_live_in_jupyterlab(page, tmp_path):
    with in_jupyterlab(page, Path(shutil.copy(BOOK / "clouds.ipynb", tmp_path))):
        page.evaluate("jupyterapp.shell.currentWidget.content.scrollToItem(8)")
        figure = page.locator(".widget-vbox").first
        figure.scroll_into_view_if_needed(timeout=90_000)
        expect(figure.locator(".js-plotly-plot")).to_have_count(2, timeout=60_000)
        title, before = figure.locator(".shapecore-title").last.inner_text(), figure.evaluate(PLOTTED)
        figure.locator(".noUi-handle").press("ArrowLeft")
        expect(figure.locator(".shapecore-title").last).not_to_have_text(title, timeout=30_000)
        assert figure.evaluate(PLOTTED) != before


def test_uploaded_files_are_drawn_or_refused(page, tmp_path):
    code = "from shapecore.figures import *\nupload(lambda shape, name: show(solid(shape), caption=f'{name} {shape}'))"
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    nbformat.write(
        nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code)], metadata=kernel), tmp_path / "a.ipynb"
    )
    files = [write(tmp_path / "bad.stl", "text"), write(tmp_path / "CUBE.OFF", off_text(toy("cube")))]
    with in_jupyterlab(page, tmp_path / "a.ipynb"):
        with page.expect_file_chooser(timeout=90_000) as chooser:
            page.locator(".widget-upload").click(timeout=90_000)
        chooser.value.set_files(files)
        expect(page.get_by_text("bad.stl: the file is cut short")).to_be_visible(timeout=60_000)
        expect(page.get_by_text(f"CUBE.OFF {toy('cube')}")).to_be_visible(timeout=60_000)
        expect(page.locator(".js-plotly-plot")).to_have_count(1, timeout=60_000)
