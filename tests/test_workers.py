"""Training shared between two local workers. Run as a script, this file is one of them."""

import socket
import subprocess
import sys

import pytest
import torch
from test_training import QUICK, Small, run

from shapecore.records import find_records
from shapecore.training import process

pytestmark = pytest.mark.skipif(
    sys.platform != "linux" or torch.cuda.is_available(), reason="the workers are Linux processes on the CPU"
)


def trained():
    network = Small()
    del network.body[1:]  # batch normalization and dropout depend on how a batch is shared out
    run(network, QUICK)
    return network.state_dict()


def on_two_workers(*arguments):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = ["--master-addr=127.0.0.1", f"--master-port={probe.getsockname()[1]}"]
    launch = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2", *address]
    subprocess.run([*launch, *map(str, arguments)], check=True, timeout=200)


def test_two_workers_give_the_weights_of_one(tmp_path):
    on_two_workers(__file__, tmp_path)
    for worker in (0, 1):
        torch.testing.assert_close(torch.load(tmp_path / f"{worker}.pt"), trained())


def test_two_workers_write_one_record(tmp_path, folder, home):
    script = tmp_path / "command.py"
    script.write_text("from shapecore.cli import app; app()")
    settings = ["--set=size=8", "--set=filters=[4,8]", "--set=epochs=2"]
    on_two_workers(script, "reproduce", "cnn-svm", "--dataset", folder, "--out", tmp_path / "runs", *settings)
    [record] = find_records(folder=tmp_path / "runs")
    assert (record["recipe"]["epochs_run"], len(record["predictions"])) == (2, 9)


if __name__ == "__main__":
    torch.save(trained(), f"{sys.argv[1]}/{process().process_index}.pt")
