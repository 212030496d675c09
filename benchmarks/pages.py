"""Time the book in Chromium: its pages' loading, and each slider's answer, in the built pages and in JupyterLab."""

import shutil
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from browsing import in_jupyterlab, local_page
from measuring import ROOT, Row, figure, shown
from playwright.sync_api import Locator, Page, expect

CHAPTERS = sorted(ROOT.glob("book/*.ipynb"))
# From the key to the frame after the figure is drawn.
WATCH = """() => {
  const draw = shapecore.draw;
  addEventListener("keydown", () => { globalThis.pressed = performance.now(); globalThis.took = 0; }, true);
  shapecore.draw = async (...given) => {
    await draw(...given);
    requestAnimationFrame(() => setTimeout(() => { globalThis.took = performance.now() - globalThis.pressed; }));
  };
}"""


def answer(page: Page, slider: Locator, at_end: bool) -> tuple[bool, float]:
    """Whether the slider's figure has a 3D panel, and its median seconds for three moves."""
    slider.scroll_into_view_if_needed()
    page.wait_for_timeout(300)
    keys, seconds = ["ArrowRight", "ArrowLeft"][:: -1 if at_end else 1], []
    for key in (*keys, keys[0]):
        slider.press(key)
        seconds.append(page.wait_for_function("globalThis.took").json_value() / 1000)
    print(f"  {page.title()[:30]}: {1000 * np.median(seconds):.0f} ms", flush=True)
    solid = "each => !!each.closest('.shapecore-figure, .widget-vbox').querySelector('.gl-container canvas')"
    return slider.evaluate(solid), float(np.median(seconds))


def summary(work: str, seconds: list[float]) -> Row:
    median, slowest = (figure(1000 * each) for each in (np.median(seconds), max(seconds)))
    return shown({"Work": work, "Count": len(seconds), "Median (ms)": median, "Slowest (ms)": slowest})


def by_kind(where: str, answers: list[tuple[bool, float]]) -> Iterator[Row]:
    for solid, kind in ((False, "flat figures"), (True, "figures with a 3D panel")):
        yield summary(f"A slider {where}, {kind}", [seconds for each, seconds in answers if each == solid])


def built_pages(site: Path) -> Iterator[Row]:
    loads, answers = [], []
    with local_page() as page:
        for chapter in CHAPTERS:
            started = time.perf_counter()
            page.goto((site / f"{chapter.stem}.html").as_uri())
            loads.append(time.perf_counter() - started)
            page.evaluate(WATCH)
            for each in page.locator(".shapecore-figure:has(input):visible").all():
                each.scroll_into_view_if_needed()
                page.wait_for_function("figure => figure.dataset.frame", arg=each.element_handle())
                for slider in each.locator("input").all():
                    answers.append(answer(page, slider, slider.input_value() == slider.get_attribute("max")))
    yield summary("Loading a chapter from the disk", loads)
    yield from by_kind("in the built pages", answers)


def live_sliders(site: Path, scratch: Path) -> Iterator[Row]:
    answers = []
    for chapter in CHAPTERS:
        folder = scratch / chapter.stem  # JupyterLab would reopen the other chapters in a shared one
        settings = folder / "SETTINGS/@jupyterlab/notebook-extension/tracker.jupyterlab-settings"
        settings.parent.mkdir(parents=True)
        settings.write_text('{"windowingMode": "none"}')  # so that every cell is in the page
        count = (site / f"{chapter.stem}.html").read_text("utf-8").count('<input type="range"')
        notebook = Path(shutil.copy(chapter, folder))
        with local_page() as page, in_jupyterlab(page, notebook):
            expect(page.locator(".noUi-handle")).to_have_count(count, timeout=30_000)
            page.evaluate(WATCH)
            for slider in page.locator(".noUi-handle:visible").all():
                at_end = slider.get_attribute("aria-valuenow") == slider.get_attribute("aria-valuemax")
                answers.append(answer(page, slider, at_end))
    yield from by_kind("in JupyterLab", answers)
