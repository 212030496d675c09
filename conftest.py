"""Settings that let `pytest` and `pytest --nbval book/` run with no flags, no data and no download."""

import os
import tempfile

import pytest

from shapecore.files import data_home

collect_ignore_glob = ["book/_build", "book/_ext", "book/*.py"]
REAL_DATA = data_home()


@pytest.fixture
def real_data():
    """Where the user's own ModelNet is, if anywhere. Tests only read it."""
    return REAL_DATA


def pytest_configure(config):
    # Tests get an empty cache of their own, and the notebooks compute every position of every slider.
    cache = tempfile.TemporaryDirectory(prefix="shapecore-tests-", ignore_cleanup_errors=True)
    config.add_cleanup(cache.cleanup)
    os.environ |= {"SHAPECORE_DATA": cache.name, "SHAPECORE_STATIC_FIGURES": "1"}
    if hasattr(config.option, "nbval"):
        config.option.nbval_current_env = not config.option.nbval_kernel_name
        config.option.nbval_sanitize_with = config.option.nbval_sanitize_with or str(config.rootpath / "book/nbval.cfg")


def pytest_collectstart(collector):
    if hasattr(collector, "skip_compare"):  # every rich output has a plain form, and that is compared
        collector.skip_compare += ("text/html", "text/markdown")
