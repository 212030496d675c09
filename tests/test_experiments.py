import shutil
from urllib.error import URLError

import numpy as np
import pytest
import torch
import torchvision
from filelock import FileLock
from helpers import command, obj_text, off_text, write, write_classes
from PIL import Image

from shapecore import load, panoramas
from shapecore.datasets import open_dataset
from shapecore.experiments import prepare, reproduce
from shapecore.networks.weights import load_weights
from shapecore.recipes import RECIPES
from shapecore.records import RESULTS, find_records
from shapecore.toys import toy
from shapecore.training import outputs

TINY = RECIPES["cnn-svm"].but(size=8, filters=[4, 8], epochs=2, rate=0.001)
TINY_PANO = RECIPES["depthpano-resnet18"].but(
    backbone="resnet10t", weights=None, rows=16, columns=32, epochs=1, positions=None
)
TINY_FLAGS = "cnn-svm --set size=8 --set filters=[4,8] --set epochs=2 --set rate=1e-3"


@pytest.fixture(autouse=True)
def _elsewhere(tmp_path, monkeypatch, home):
    monkeypatch.chdir(tmp_path)


def test_the_command_in_a_record_makes_that_record_again(folder):
    assert command(f"reproduce {TINY_FLAGS} --dataset furniture --seed 3").exit_code == 0
    [first] = find_records(folder="runs")
    assert command(first["command"].removeprefix("shapecore") + " --out again").exit_code == 0
    [second] = find_records(folder="again")
    assert all(first[key] == second[key] for key in ("format", "recipe", "data", "predictions", "retrieval"))
    assert set(first["predictions"]) == {file.stem for file in folder.glob("*/test/*")}
    assert first["accuracy"] == np.mean([name.startswith(label) for name, label in first["predictions"].items()])
    assert (first["recipe"]["epochs_run"], first["recipe"]["schedule"]["rate"]) == (2, 0.001)


def test_the_saved_weights_give_the_recorded_predictions(folder, tmp_path):
    record = reproduce(TINY_PANO, folder).record
    state, about = load_weights(next(tmp_path.glob("runs/*/*/seed0.safetensors")))
    (network := TINY_PANO.network(3)).load_state_dict(state)
    scores = outputs(network, prepare(open_dataset(folder), TINY_PANO.images).splits["test"])["scores"]
    assert [about["classes"][k] for k in scores.argmax(1)] == list(record["predictions"].values())
    assert not list(tmp_path.rglob("*.checkpoint"))


def test_the_test_split_has_no_say_in_training_or_in_a_trial(folder):
    before = reproduce(TINY, folder, out=None, trial=True).record
    for file in folder.glob("*/test/*"):
        write(file, off_text(toy("car")))
    after = reproduce(TINY, folder, out=None, trial=True).record
    assert [row["validation_loss"] for row in before["history"]] == [row["validation_loss"] for row in after["history"]]
    assert (before["split"], before["predictions"]) == ("validation", after["predictions"])
    assert not set(after["predictions"]) & {file.stem for file in folder.glob("*/test/*")}


def test_a_bad_file_is_recorded_and_sets_the_exit_status(folder):
    write(folder / "chair" / "test" / "chair_0009.off", "")
    result = command(f"reproduce {TINY_FLAGS} --dataset furniture")
    [record] = find_records(folder="runs")
    assert result.exit_code == 3 and "chair_0009: the file is empty" in result.output
    assert (record["data"]["test"], record["data"]["unreadable"]) == (8, {"chair_0009": "the file is empty"})


def test_a_checkpoint_of_other_code_is_kept_and_named_but_not_used(folder, tmp_path):
    reproduce(TINY, folder)
    other = write(next(tmp_path.glob("runs/*/cnn-svm*")) / "seed0.0123456789abcdef.checkpoint", "unreadable")
    with pytest.warns(UserWarning, match=f"starting afresh.*{other.name}"):
        reproduce(TINY, folder)
    assert other.exists()


def test_records_are_not_overwritten_by_other_runs(folder, tmp_path):
    with pytest.raises(ValueError, match="project's own"):
        reproduce(TINY, folder, out=RESULTS)
    reproduce(TINY, folder)
    reproduce(TINY.but(epochs=1), folder)
    assert len(find_records(folder="runs")) == 2
    place = next(tmp_path.glob("runs/*/*epochs=2*"))
    with FileLock(place / ".seed0.0.lock"), pytest.raises(ValueError, match="another run"):
        reproduce(TINY, folder)
    with pytest.raises(ValueError, match="other files"):
        reproduce(TINY, write_classes(tmp_path / "other" / "furniture", ["bed", "sofa"]))


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("reproduce cnn_svn", "the experiments are cnn-svm"),
        ("reproduce cnn-svm --set epoch=3", "no setting 'epoch'"),
        ("reproduce cnn-svm --set epochs=many", "whole number"),
        ("reproduce cnn-svm --set rate=fast", "rate must be"),
        ("reproduce cnn-svm --set epochs", "NAME=VALUE"),
        ("reproduce cnn-svm --dataset nowhere", "not a folder"),
    ],
)
def test_mistakes_get_a_message(line, cause):
    result = command(line)
    assert result.exit_code == 1 and cause in result.output


@pytest.mark.parametrize("recipe", [TINY, TINY_PANO], ids=lambda each: each.name)
@pytest.mark.parametrize("dataset", ["modelnet40", "modelnet40-points"])
def test_both_methods_run_on_modelnet40s_layout(folder, home, recipe, dataset):
    for file in shutil.copytree(folder, home / "ModelNet40").rglob("*.off"):
        write(file, file.read_text().replace("OFF\n", "OFF"))
    data = reproduce(recipe, dataset, out=None).record["data"]
    assert (data["name"], data["test"], data["official"]["test"], data["unreadable"]) == (dataset, 9, 2468, {})


def test_missing_imagenet_weights_stop_the_run(monkeypatch, tmp_path):
    def offline(weights):
        raise URLError("no route")

    monkeypatch.setattr(torchvision.models, "alexnet", offline)
    result = command("reproduce depthpano-alexnet")
    assert result.exit_code == 1 and "weights of alexnet could not be loaded" in result.output
    assert not (tmp_path / "runs").exists()


def test_the_papers_exact_recipe_starts_from_torchvisions_weights(monkeypatch, tmp_path):
    source = torchvision.models.alexnet()
    monkeypatch.setattr(torchvision.models, "alexnet", lambda weights: source)
    start = source.features[0].weight.detach().clone()
    record = reproduce(
        RECIPES["depthpano-alexnet"].but(epochs=1), write_classes(tmp_path / "few", train=2, test=2)
    ).record
    state, _ = load_weights(next(tmp_path.glob("runs/*/*/seed0.safetensors")))
    torch.testing.assert_close(state["backbone.conv1.0.weight"], start, atol=1e-4, rtol=0)
    assert {"fc6", "fc7 before fine-tuning", "pooled"} <= set(record["retrieval"])


def test_pretrained_weights_can_be_fine_tuned(tmp_path):
    for split, label, k in np.ndindex(2, 2, 2):
        (place := tmp_path / "photos" / ("train", "val")[split] / f"n0{label}").mkdir(parents=True, exist_ok=True)
        Image.new(("L", "RGB")[k], (90, 70), ("white", "black")[label]).save(place / f"{k}.JPEG")
    assert command("pretrain photos --out start.safetensors --set epochs=1").exit_code == 0
    state, about = load_weights("start.safetensors")
    network = RECIPES["depthpano-alexnet"].but(weights="start.safetensors").network(10)
    assert (about["classes"], about["schedule"]["rate"], network.head.out_features) == (["n00", "n01"], 0.1, 10)
    torch.testing.assert_close(network.backbone.conv3[0].weight, state["conv3.0.weight"], rtol=0, atol=0)


@pytest.mark.parametrize("year", [2016, 2017])
def test_shapenet_in_shrecs_layout(home, year):
    root, tables = home / "ShapeNetCore55", {}
    for number, split in enumerate(["train"] * 8 + ["val"] * 2 + ["test"] * 6):
        label, synset = [("chair", "03001627"), ("table", "04379243")][number % 2]
        write(root / split / f"{number:06}.obj", obj_text(toy(label, number).rotated((1, 0, 0), -90)))
        row = f"{number:06},{synset},{synset}" + (f",abc,{split}" if year == 2017 else "")
        tables.setdefault("all" if year == 2017 else split, []).append(row)
    for name, rows in tables.items():
        write(root / f"{name}.csv", "\n".join(["id,synsetId,subSynsetId" + ",modelId,split" * (year == 2017), *rows]))
    write(root / "train" / "000002.obj", "")

    [first], _ = prepare(open_dataset("shapenetcore55"), panoramas).splits["train"].batch(slice(1))
    np.testing.assert_allclose(first, panoramas(toy("chair", 0)), atol=1e-4)
    assert load(root / "train" / "000000.obj").vertices[:, 1].max() > 0.7  # the file itself is Y up
    record = reproduce(TINY_PANO, "shapenetcore55", out=None).record
    assert [record["data"][split] for split in ("train", "validation", "test")] == [7, 2, 6]
    assert record["data"]["classes"] == ["03001627", "04379243"]
    assert 0 < record["shrec"]["fc7"]["macro"]["ndcg"] <= 1


def test_readings_are_compared_on_training_shapes_only(folder):
    assert command("compare-readings --dataset furniture").exit_code == 0
    [record] = find_records(folder="runs", kind="readings")
    assert {np.sum(row["confusion"]) for row in record["readings"]} == {24}
    assert record["readings"][0]["class_accuracy"] > 0.6
