"""The commands from a built wheel or a git URL, outside the checkout, where the install cannot be written to."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]


def package(place):
    return {each.relative_to(place): each.read_bytes() for each in place.glob("shapecore/**/*") if each.is_file()}


def test_a_wheel_equals_a_git_install_and_read_only_it_classifies_and_reproduces(tmp_path, folder, home):
    source, target = tmp_path / "source", tmp_path / "site"
    shutil.copytree(ROOT / "shapecore", source / "shapecore", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / name, source)
    alone = ["--quiet", "--no-deps", "--no-index", "--no-build-isolation", "--no-compile"]
    for words in ("init", "add .", "-c user.name=test -c user.email= -c commit.gpgsign=false commit -m test"):
        subprocess.run(["git", *words.split()], cwd=source, check=True, capture_output=True)
    for origin, place in ((source, target), (f"git+{source.as_uri()}", tmp_path / "from-git")):
        subprocess.run([sys.executable, "-m", "pip", "install", *alone, "--target", place, origin], check=True)
    assert package(target) == package(tmp_path / "from-git")
    for module in list(target.rglob("__init__.py")):
        module.with_name("__pycache__").touch()  # a file in the cache's place stops even root from writing there
    before = sorted(target.rglob("*"))

    def run(*arguments):
        code = f"from shapecore import cli; assert cli.__file__.startswith({str(target)!r}); cli.app()"
        environment = os.environ | {"PYTHONPATH": str(target), "XDG_CACHE_HOME": str(tmp_path / "cache")}
        line = [sys.executable, "-c", code, *arguments]
        return subprocess.run(line, cwd=tmp_path, env=environment, check=True, stdout=subprocess.PIPE).stdout

    assert json.loads(run("classify", folder / "chair/train/chair_0001.off", "--json"))[0]["label"] == "chair"
    assert b"test accuracy" in run("reproduce", "compact", "--dataset", folder, "--set=epochs=1", "--set=width=4")
    assert sorted(target.rglob("*")) == before and list(target.glob("shapecore/results/*/compact/seed0.json"))
