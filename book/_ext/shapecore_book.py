"""What Sphinx needs in order to build this book: plotly.js once, working buttons, and fresh outputs."""

import os
import shutil
from pathlib import Path
from typing import Any

from plotly.offline import get_plotlyjs
from sphinx.application import Sphinx
from sphinx.config import Config

from shapecore.figures.sliders import HERE, STATIC
from shapecore.files import code_version


def copy_scripts(app: Sphinx) -> None:
    static = Path(app.outdir, "_static")
    static.mkdir(parents=True, exist_ok=True)
    (static / "plotly.min.js").write_text(get_plotlyjs(), "utf-8")
    for name in ("draw.js", "figure.css"):
        shutil.copyfile(HERE / name, static / name)


def link_scripts(
    app: Sphinx, page: str, template: str, context: dict[str, Any], doctree: object
) -> None:
    # Launching cells through Thebe is off, yet its settings are declared twice, which is a script error.
    scripts = context["script_files"]
    scripts[:] = [
        each for each in scripts if "thebe" not in f"{each.filename}{each.attributes}"
    ]
    if "shapecore-figure" in context.get("body", ""):
        app.add_js_file("plotly.min.js", loading_method="defer")
        app.add_js_file("draw.js", loading_method="defer")


def choose_buttons(app: Sphinx, config: Config) -> None:
    """Offer Colab, and a link to the repository, only once the project has an address on GitHub."""
    options = config.html_theme_options
    public = options.get("repository_url", "").startswith("https://github.com/")
    options["launch_buttons"] = (
        {"colab_url": "https://colab.research.google.com"} if public else {}
    )
    options["use_repository_button"] = public


def outdated(app: Sphinx, env: Any, *_changes: object) -> list[str]:
    """Every page, if the library or its records have changed. Sphinx itself watches only the pages."""
    before, env.shapecore_version = (
        getattr(env, "shapecore_version", None),
        code_version("**/*.py", "**/*.json"),
    )
    return [] if before == env.shapecore_version else sorted(env.found_docs)


def setup(app: Sphinx) -> dict[str, bool]:
    os.environ[STATIC] = "1"
    app.add_css_file("figure.css")
    app.connect("config-inited", choose_buttons)
    app.connect("builder-inited", copy_scripts)
    app.connect("html-page-context", link_scripts)
    app.connect("env-get-outdated", outdated)
    return {"parallel_read_safe": True}
