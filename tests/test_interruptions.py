"""The command in real processes that are killed, run out of disk or run side by side. `make kills` kills more."""

import multiprocessing
import os
import signal
import time

import numpy as np
import pytest
import torch
from helpers import command, write, write_classes
from mirror import serving, zipped

from shapecore.datasets import open_dataset
from shapecore.datasets.modelnet import MODELNET
from shapecore.networks.weights import load_weights, save_weights
from shapecore.records import find_records

resource = pytest.importorskip("resource")
# Forked from one process that has done the imports, so that a start takes no time.
PROCESSES = multiprocessing.get_context("forkserver")
PROCESSES.set_forkserver_preload(["shapecore.experiments", "torch._dynamo", "sklearn.manifold", "pooch", "hypothesis"])
SETTINGS = "size=8 filters=[4,8] epochs=20 stage_epochs=20 patience=none rate=0.001"
LINE = "reproduce cnn-svm --dataset modelnet10 " + " ".join(f"--set {each}" for each in SETTINGS.split())
# What shows that a stage has begun, and for how many seconds after that a kill may come.
STAGES = [(".*.zip.draft/*", 0.3), ("unpacked/*/.*.draft/*", 0.03), ("projections/*/*.npz", 0.03)]
STAGES += [("runs/*/*/.draft.*.checkpoint", 0.001), ("runs/*/*/seed0.*.checkpoint", 0.1)] * 2


def run(home, release, answer, seed, largest_file):
    os.environ["SHAPECORE_DATA"], MODELNET["modelnet10"] = str(home), release
    torch.set_num_threads(1)
    if largest_file:
        resource.setrlimit(resource.RLIMIT_FSIZE, (largest_file,) * 2)
    result = command(f"{LINE} --seed {seed} --out '{home}/runs'")
    answer.send((result.exit_code, result.output))


class Run:
    def __init__(self, home, release, seed=0, largest_file=None):
        self.answer, theirs = PROCESSES.Pipe()
        self.process = PROCESSES.Process(target=run, args=(home, release, theirs, seed, largest_file))
        self.process.start()

    def result(self):
        result = self.answer.recv()
        self.process.join()
        return result


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    shapes = write_classes(tmp_path_factory.mktemp("shapes"), train=30)
    return zipped(shapes, **{f"__MACOSX/._{k}": 1 for k in range(1000)})


@pytest.fixture(scope="module")
def release(archive):
    with serving(archive) as release:
        yield release("slow")


@pytest.fixture(scope="module")
def finish(release, tmp_path_factory):
    """A function that runs the command to its end, and checks the result against that of an unbroken run."""

    def outcome(home):
        status, output = Run(home, release).result()
        assert status == 0, output
        record = find_records(folder=home / "runs")[0]
        return record["predictions"], load_weights(next(home.rglob("seed0.safetensors")))[0]

    def finish(home, beside=None):
        predictions, weights = outcome(home)
        assert not beside or beside.result()[0] == 0
        assert predictions == unbroken[0]
        torch.testing.assert_close(weights, unbroken[1], rtol=0, atol=0)
        large = [each for each in home.rglob("*draft*") if "projections" not in each.parts and each.suffix != ".lock"]
        assert not large and not list(home.rglob("*.checkpoint"))

    unbroken = outcome(tmp_path_factory.mktemp("unbroken"))
    return finish


@pytest.mark.parametrize("seed", range(int(os.environ.get("KILL_ROUNDS", 1))))
def test_a_run_killed_in_every_stage_carries_on_to_the_same_weights(home, release, finish, seed):
    random = np.random.default_rng(seed)
    for sign, seconds in STAGES:
        before, running = set(home.glob(sign)), Run(home, release)
        while running.process.is_alive() and set(home.glob(sign)) <= (before if "draft." in sign else set()):
            time.sleep(0.0005)
        time.sleep(random.uniform(0, seconds))
        running.process.kill()
        running.process.join()
        assert running.process.exitcode == -signal.SIGKILL, sign
    assert not find_records(folder=home / "runs")
    finish(home)


def test_a_full_disk_stops_each_stage_with_a_message_and_spoils_nothing(home, archive, release, finish):
    def stops(largest_file, cause):
        status, output = Run(home, release, largest_file=largest_file).result()
        assert status == 1 and cause in output.rpartition("Error: ")[2], output
        assert not find_records(folder=home / "runs")

    stops(2000, "could not be downloaded")
    write(home / "ModelNet10.zip", archive)
    stops(2000, "File too large")  # unpacking
    open_dataset("modelnet10")
    stops(2000, "File too large")  # projecting
    stops(1_000_000, "checkpoint could not be written")
    finish(home)


def test_weights_that_do_not_fit_leave_the_old_ones(tmp_path):
    save_weights(torch.nn.Linear(1, 1), tmp_path / "a.safetensors", name="old")
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (2000, before[1]))
    try:
        with pytest.raises(OSError, match="could not be written"):
            save_weights(torch.nn.Linear(99, 99), tmp_path / "a.safetensors")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
    assert [load_weights(each)[1]["name"] for each in tmp_path.iterdir()] == ["old"]


def test_two_runs_share_an_empty_cache(home, release, finish):
    other = Run(home, release, seed=1)
    finish(home, other)
    first, second = find_records(folder=home / "runs")
    assert first["data"] == second["data"]
