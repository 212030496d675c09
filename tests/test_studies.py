import numpy as np
import pytest
from helpers import command, write, write_classes
from scipy.spatial.distance import pdist
from sklearn.model_selection import cross_val_predict
from sklearn.svm import SVC

from shapecore import Shape
from shapecore.records import find_records
from shapecore.scoring import effect
from shapecore.studies import changes, narrow
from shapecore.studies.models import folds, pixel_svm
from shapecore.studies.questions import QUESTIONS
from shapecore.toys import toy

STUDIES = find_records("modelnet10", "studies", kind="")


def test_each_question_has_its_record():
    assert {each["study"]: list(each["variants"]) for each in STUDIES} == {k: list(v) for k, v in QUESTIONS.items()}


@pytest.mark.parametrize("study", STUDIES, ids=lambda each: each["study"])
def test_effects_follow_from_the_recorded_shapes(study):
    first = next(iter(study["variants"].values()))
    for label, each in study["variants"].items():
        assert effect(study, label)[0] == pytest.approx(each["class_accuracy"] - first["class_accuracy"])


def test_the_interval_is_the_bootstraps():
    random = np.random.default_rng(0)
    right = (random.random((2, 600)) < 0.8).astype(int)
    rows = [{"right": "".join(map(str, each)), "confusion": [[100, 0], [0, 500]]} for each in right]
    gains = right[1] - right[0]
    draws = np.mean([random.choice(part, (4000, len(part))).mean(1) for part in (gains[:100], gains[100:])], axis=0)
    assert effect({"variants": dict(zip("ab", rows, strict=True))}, "b")[1] == pytest.approx(
        1.96 * draws.std(), rel=0.05
    )


def test_the_pixel_svm_is_scikit_learns():
    labels = np.arange(90) % 3
    images = np.random.default_rng(0).normal(size=(90, 8)) + np.eye(8)[labels]
    gamma = 2 / (2 * pdist(images, "sqeuclidean").sum() / 90**2)
    expected = cross_val_predict(SVC(C=10, gamma=gamma, class_weight="balanced"), images, labels, cv=folds(labels))
    for tested in (images, images.copy()):
        np.testing.assert_array_equal(pixel_svm(images, tested, labels), expected)


@pytest.mark.parametrize("frozen", [False, True])
def test_the_narrow_network_learns_with_or_without_its_convolutions(frozen, monkeypatch):
    moved, train = [], narrow.train_unchecked

    def watched(network, *rest):
        before = network.convolutions[0].weight.clone()
        train(network, *rest)
        moved.append(not before.equal(network.convolutions[0].weight))

    monkeypatch.setattr(narrow, "train_unchecked", watched)
    labels = np.arange(40) % 2
    images = np.float32(np.random.default_rng(0).random((40, 12, 4, 4)) + 2 * labels[:, None, None, None])
    predicted = narrow.narrow_cnn_svm(images, images[::-1], labels, frozen, rate=1e-3, epochs=2)
    np.testing.assert_array_equal(predicted, labels[::-1])
    assert moved == [not frozen] * 5


@pytest.mark.parametrize("change", [changes.headed, changes.tipped, changes.tumbled, changes.aligned, changes.shuffled])
def test_a_change_of_pose_or_order_keeps_the_surface(change):
    chair = toy("chair")
    np.testing.assert_allclose(change(chair).areas(), chair.areas())
    assert not np.allclose(change(chair).vertices, chair.vertices)


def test_a_scan_sees_one_side():
    points = changes.scanned(toy("sphere")).vertices
    assert np.linalg.norm(points.mean(axis=0)) == pytest.approx(2 / 3, abs=0.06)  # the mean depth of half a ball


def test_every_variant_makes_finite_images():
    for shape in (toy("chair"), Shape(toy("chair").sample(300).vertices)):
        for variant in (each for question in QUESTIONS.values() for each in question.values()):
            assert np.isfinite((variant.tested or variant.images)(shape)).all()


def test_a_study_reads_no_test_shape(tmp_path, monkeypatch, home):
    monkeypatch.chdir(tmp_path)
    for file in write_classes(tmp_path / "few").glob("*/test/*"):
        write(file, "")
    assert command("study depth --dataset few").exit_code == 0
    [record] = find_records(folder="runs", kind="depth")
    assert record["data"]["train"] == 24 and record["variants"]["max"]["class_accuracy"] > 0.8
    assert "the studies are depth" in command("study dept").stderr
