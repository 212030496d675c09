"""The shipped models, and models of the reader's own, through Python and the command."""

import hashlib
import json
import pickle
from pathlib import Path

import numpy as np
import pytest
import trimesh
from helpers import command, off_text, rows, write
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

from shapecore import Shape, ShapeClassifier, ShapeError, pretrained
from shapecore.records import find_records
from shapecore.studies.changes import shuffled, tipped, tumbled
from shapecore.toys import toy
from shapecore.weights import SHIPPED, weights_file

NAMES = ["bed", "chair", "monitor", "sofa", "toilet"]
REAL = {"modelnet10": ("modelnet10", "ModelNet10"), "modelnet40": ("modelnet40-points", "ModelNet40-points")}


@pytest.fixture(scope="module")
def model():
    return pretrained("modelnet10")


@pytest.mark.parametrize("change", [tipped, tumbled, shuffled, lambda shape: tumbled(shape.sample(3000))])
def test_furniture_is_named_in_any_pose_units_and_order(model, change):
    shapes = [change(toy(name, 1)) for name in NAMES]
    assert model.predict([Shape(each.vertices * 25.4 - 4000, each.faces) for each in shapes]).tolist() == NAMES


def test_the_turn_stands_a_shape_up(model):
    turn = Shape(np.eye(3)).rotated((1, 2, 3), 100).vertices.T
    [verdict] = model.examine(toy("chair", 1).rotated((1, 2, 3), 100))
    assert (verdict.turn @ turn)[2, 2] > 0.99


def test_strangers_are_unsure_and_furniture_is_not(model):
    noise = np.random.default_rng(0).normal(size=(2000, 3))
    chair, *strangers = model.examine([toy("chair", 1), toy("sphere"), noise])
    assert not chair.unsure and chair.confidence > 0.9
    assert all(each.unsure and each.confidence < 0.5 for each in strangers)


def test_the_larger_model_knows_vehicles():
    assert pretrained("ModelNet40").predict([tumbled(toy("airplane")), tipped(toy("car"))]).tolist() == [
        "airplane",
        "car",
    ]


def test_scikit_learns_conventions(model, tmp_path):
    shapes = [toy("chair"), write(tmp_path / "a.off", off_text(toy("bed"))), toy("sofa").sample(900).vertices]
    chances = model.predict_proba(shapes)
    np.testing.assert_allclose(chances.sum(1), np.ones(3))
    np.testing.assert_allclose(np.linalg.norm(model.transform(shapes), axis=1), np.ones(3), rtol=1e-5)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(model)).predict_proba(shapes), chances)
    assert model.score(shapes, model.classes_[chances.argmax(1)]) == 1
    assert (model.predict([]).shape, model.predict_proba([]).shape) == ((0,), (0, 10))
    with pytest.raises(NotFittedError):
        clone(model).predict(shapes)
    with pytest.raises(ShapeError, match=r"gone\.off"):
        model.predict([tmp_path / "gone.off"])


def test_fit_takes_any_labels_and_saves(tmp_path, home):
    names, labels = ["airplane", "chair", "table"], [10, 2, 7]
    shapes = [toy(name, k) for name in names for k in range(8)]
    ShapeClassifier(upright=True, epochs=6).fit(shapes, np.repeat(labels, 8)).save(tmp_path / "mine.safetensors")
    mine = pretrained(tmp_path / "mine.safetensors", upright=True)
    assert (mine.classes_.tolist(), mine.predict([toy(name, 50) for name in names]).tolist()) == ([2, 7, 10], labels)


def test_classify_finishes_the_good_files_and_names_the_bad(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    chair = tipped(toy("chair", 1))
    write(tmp_path / "in" / "my chair.STL", trimesh.Trimesh(chair.vertices, chair.faces).export(file_type="stl"))
    write(tmp_path / "in" / "no-area.off", "OFF 3 1 0\n0 0 0\n1 0 0\n2 0 0\n3 0 1 2\n")
    write(tmp_path / "in" / "._litter.off", "")
    write(tmp_path / "ball.xyz", rows(toy("sphere").sample(500).vertices))
    result = command("classify in gone.obj ball.xyz --json")
    chair, ball = json.loads(result.stdout)
    assert (Path(chair["file"]).name, chair["label"], chair["unsure"]) == ("my chair.STL", "chair", False)
    assert ball["unsure"] and "ball.xyz: unsure" in command("classify ball.xyz").stdout
    assert result.exit_code == 3 and "no-area.off: " in result.stderr and "gone.obj: " in result.stderr
    assert "litter" not in result.output and command("classify gone.obj").exit_code == 1


def test_a_model_from_class_folders_classifies(tmp_path, monkeypatch, home):
    monkeypatch.chdir(tmp_path)
    for name, k in np.ndindex(2, 8):
        write(tmp_path / "mine" / "ab"[name] / f"{k}.off", off_text(toy(("airplane", "chair")[name], k)))
    assert command("reproduce compact --dataset mine --set epochs=8 --set width=8 --set size=16").exit_code == 0
    write(tmp_path / "new.off", off_text(toy("chair", 50).rotated((1, 0, 0), 90)))
    for place in ("runs", next(tmp_path.rglob("*.safetensors")).as_posix()):
        assert json.loads(command(f"classify new.off --model {place} --json").stdout)[0]["label"] == "b"


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        ("modelnet11", "there is no model"),
        (Path(__file__).as_posix(), "not a whole safetensors"),
        ((Path(__file__).parent / "stored" / "format1.safetensors").as_posix(), "holds cnn-svm"),
        (weights_file("modelnet10").parent.as_posix(), "holds 2 models"),
    ],
    ids=["unknown", "not weights", "another network", "two"],
)
def test_a_wrong_model_gets_a_message(model, cause):
    result = command(f"classify chair.off --model '{model}'")
    assert result.exit_code == 1 and cause in result.stderr


@pytest.mark.parametrize("name", SHIPPED)
def test_the_shipped_weights_are_small_and_are_the_measured_ones(name):
    [measured], content = find_records(REAL[name][0], "compact", kind="model"), weights_file(name).read_bytes()
    assert len(content) < 8e6 and hashlib.sha256(content).hexdigest() == measured["sha256"]
    assert pretrained(name).recipe_ == find_records(REAL[name][0], "compact")[0]["recipe"]


@pytest.mark.parametrize("name", SHIPPED)
def test_the_shipped_weights_give_the_recorded_predictions(name, real_data):
    recorded = find_records(REAL[name][0], "compact")[0]["predictions"]
    files = [file for file in sorted((real_data / REAL[name][1]).glob("*/test/*")) if file.stem in recorded]
    if not files:
        pytest.skip(f"needs {REAL[name][1]} in {real_data}")
    assert pretrained(name, upright=True).predict(files).tolist() == [recorded[file.stem] for file in files]
