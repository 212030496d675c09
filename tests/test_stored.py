"""Files that earlier releases wrote must still open. Never make those in stored/ again; add one for a new format."""

import shutil
from pathlib import Path

import pytest
import torch
from test_training import QUICK, Small, run

from shapecore import cloud_views
from shapecore.figures import class_map, training_curves
from shapecore.networks.cnn_svm import CnnSvm
from shapecore.networks.weights import load_weights
from shapecore.records import read_record
from shapecore.tables import accuracy_rows, command_rows
from shapecore.toys import toy_set

STORED = Path(__file__).parent / "stored"


def test_a_stored_record_gives_its_tables_and_figures():
    record = read_record(STORED / "format1.json")
    [row] = accuracy_rows([record])
    assert (row["Data"], row["Accuracy (%)"].split()[0]) == ("generated shapes", f"{100 * record['accuracy']:.1f}")
    assert command_rows([record])[0]["Command"].startswith("shapecore reproduce cnn-svm")
    assert len(training_curves(record)[0]["data"][0]["x"]) == 8
    assert sum(len(trace["x"]) for trace in class_map(record)["data"]) == record["data"]["test"]


def test_stored_weights_give_the_stored_predictions():
    state, about = load_weights(STORED / "format1.safetensors")
    expected = read_record(STORED / "format1.json")["softmax"]["predictions"]
    network = CnnSvm(10, state["mean"], filters=(4, 4), features=8).eval()
    network.load_state_dict(state)
    settings = {key: value for key, value in about["recipe"]["images"].items() if key != "function"}
    shapes = {name: shape for name, _, _, shape in toy_set()}
    images = torch.stack([torch.from_numpy(cloud_views(shapes[name], **settings)) for name in expected])
    assert [about["classes"][k] for k in network(images).argmax(1)] == list(expected.values())


def test_a_stored_checkpoint_resumes(tmp_path):
    checkpoint = Path(shutil.copy(STORED / "format1.checkpoint", tmp_path))
    history = run(resumed := Small(), QUICK, checkpoint=checkpoint)
    assert resumed.calls == 20  # the last two epochs of four
    assert [row["loss"] for row in history] == pytest.approx([row["loss"] for row in run(Small())], rel=1e-3)
