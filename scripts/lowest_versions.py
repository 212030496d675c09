"""Print the library's dependencies, each pinned to its lower bound."""

import tomllib
from pathlib import Path

project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text("utf-8"))
for dependency in project["project"]["dependencies"] + project["build-system"]["requires"]:
    print(dependency.replace(">=", "=="))
