"""Chromium and JupyterLab, for the tests and for `make waits`."""

import os
import re
import secrets
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

from playwright.sync_api import sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")


@contextmanager
def local_page():
    """A page that can reach only this machine, and must raise no script error."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=["--enable-unsafe-swiftshader"])
        page, errors = browser.new_page(), []
        page.route(re.compile(r"^https?://(?!127\.0\.0\.1[:/])"), lambda route: route.abort())
        page.on("pageerror", lambda error: errors.append(error.stack))
        yield page
        assert not errors


@contextmanager
def in_jupyterlab(page, notebook):
    """Open a notebook and run all its cells."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port, token = probe.getsockname()[1], secrets.token_hex()
    flags = ["--no-browser", "--allow-root", "--ip=127.0.0.1", f"--port={port}", "--LabApp.expose_app_in_browser=True"]
    flags += ["--LabApp.news_url=", "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    folders = {f"JUPYTERLAB_{name}_DIR": str(notebook.parent / name) for name in ("SETTINGS", "WORKSPACES")}
    environment = os.environ | folders | {"JUPYTER_TOKEN": token, "SHAPECORE_STATIC_FIGURES": ""}
    server = subprocess.Popen([sys.executable, "-m", "jupyterlab", *flags], cwd=notebook.parent, env=environment)
    try:
        for _ in range(240):
            with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                break
            time.sleep(0.25)
        page.goto(f"http://127.0.0.1:{port}/lab/tree/{notebook.name}?token={token}")
        idle = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status === 'idle'"
        page.wait_for_function(idle, timeout=90_000)
        page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
        yield
        page.goto("about:blank")
    finally:
        server.terminate()
        server.wait(30)
