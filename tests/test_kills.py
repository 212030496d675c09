"""The command in a real process, killed part-way."""

import subprocess
import sys
import time
from pathlib import Path

import torch

from shapecore.experiments import reproduce
from shapecore.networks.weights import load_weights
from shapecore.recipes import RECIPES
from shapecore.records import find_records

BIN = Path(sys.executable).parent


def flags(name, settings, folder, out):
    sets = [word for key, value in settings.items() for word in ("--set", f"{key}={value}")]
    return ["reproduce", name, "--dataset", str(folder), "--out", str(out), *sets]


def weights(out):
    return load_weights(next(out.rglob("seed0.safetensors")))[0]


def test_a_killed_run_carries_on_to_the_same_weights(tmp_path, folder, home):
    settings = {"size": 8, "filters": [4, 8], "epochs": 80, "stage_epochs": 80, "patience": None, "rate": 0.001}
    command = [BIN / "shapecore", *flags("cnn-svm", settings, folder, tmp_path / "killed")]
    for root, sign in ((home, "*.npz"), (tmp_path, "*0.*.checkpoint")):  # while projecting, and while training
        with subprocess.Popen(command) as process:
            while process.poll() is None and not any(root.rglob(sign)):
                time.sleep(0.005)
            process.kill()
    assert not find_records(folder=tmp_path / "killed")
    for out in ("killed", "unbroken"):
        reproduce(RECIPES["cnn-svm"].but(**settings), folder, out=tmp_path / out, progress=False)
    torch.testing.assert_close(weights(tmp_path / "killed"), weights(tmp_path / "unbroken"), rtol=0, atol=0)
