import shutil
from collections import Counter

import numpy as np
import pytest
from helpers import off_text, write, write_classes
from mirror import serving, zipped

from shapecore import load
from shapecore.datasets import DatasetError, open_dataset
from shapecore.datasets.modelnet import MODELNET
from shapecore.toys import toy


def listing(dataset):
    return [(item.name, item.label, item.split) for item in dataset.items]


@pytest.fixture
def mirrors(folder, home, monkeypatch):
    """Point ModelNet10 at paths of a local server."""
    with serving(zipped(folder)) as release:
        yield lambda *paths: monkeypatch.setitem(MODELNET, "modelnet10", release(*paths))


def test_validation_is_balanced_and_comes_from_the_training_set(folder):
    write_classes(folder, ["table"], train=60, test=0)
    for file in (folder / "table" / "test").iterdir():
        file.rename(file.with_stem(f"other_{file.stem}"))
    held_out = [item for item in open_dataset(folder).items if item.split == "validation"]
    assert Counter(item.label for item in held_out) == {"chair": 2, "monitor": 2, "table": 2}
    assert {item.source.parent.name for item in held_out} == {"train"}


def test_counts_are_reported_against_the_official_ones(folder, home):
    shutil.copytree(folder, home / "ModelNet10")
    assert "24 of the official 3,991 training shapes" in str(open_dataset("ModelNet10"))
    assert "9 of the official 908 test shapes" in str(open_dataset(home / "ModelNet10"))


def test_an_archive_gives_the_same_as_its_folder(folder, home, tmp_path):
    dataset = open_dataset(write(tmp_path / "download.zip", zipped(folder)))
    assert (dataset.name, listing(dataset), dataset.skipped) == ("modelnet10", listing(open_dataset(folder)), {})


def test_an_archive_cannot_write_outside_its_folder(folder, home, tmp_path):
    dataset = open_dataset(write(tmp_path / "a.zip", zipped(folder, **{"../../../../out.off": 1})))
    assert [file.parent.name for file in tmp_path.rglob("out.off")] == ["a"]
    assert len(dataset.items) == 33


def test_a_cut_archive_is_refused(folder, home, tmp_path):
    with pytest.raises(DatasetError, match="not a whole zip"):
        open_dataset(write(tmp_path / "a.zip", zipped(folder)[:-500]))


def test_bad_mirrors_are_passed_over_and_the_download_is_kept(mirrors, folder):
    mirrors("dead", "wrong", "cut", "good")
    assert listing(open_dataset("modelnet10")) == listing(open_dataset(folder))
    mirrors("dead")
    assert len(open_dataset("modelnet10").items) == 33


def test_a_failed_download_says_where_to_put_the_archive(mirrors, home):
    mirrors("dead", "wrong")
    with pytest.raises(DatasetError, match=r"(?s)404.*SHA256.*by hand") as error:
        open_dataset("modelnet10")
    assert str(home / "ModelNet10.zip") in str(error.value)
    assert not [each for each in home.iterdir() if each.suffix != ".lock"]


def test_points_are_sampled_from_the_meshes(folder, home):
    shutil.copytree(folder, home / "ModelNet40")
    dataset = open_dataset("modelnet40-points")
    assert (dataset.name, listing(dataset)) == ("modelnet40-points", listing(open_dataset(folder)))
    points = load(dataset.items[0].source).vertices
    assert points.shape == (1024, 3) and np.linalg.norm(points, axis=1).max() == pytest.approx(1)


def test_no_file_is_skipped_silently(folder):
    write(folder / "chair" / "train" / "chair.blend", "x")
    write(folder / "stray.off", "x")
    assert set(open_dataset(folder).skipped) == {"chair/train/chair.blend", "stray.off"}


def test_split_folders_may_come_first_and_in_any_case(folder, tmp_path):
    for file in folder.rglob("*.off"):
        write(tmp_path / "other" / file.parent.name.title() / file.parts[-3] / file.name, file.read_bytes())
    found = {(item.name, item.label, item.split == "test") for item in open_dataset(tmp_path / "other").items}
    assert found == {(name, label, split == "test") for name, label, split in listing(open_dataset(folder))}


def test_class_folders_alone_get_a_split_and_distinct_names(tmp_path):
    for label in ("bed", "sofa"):
        for k in range(10):
            write(tmp_path / label / f"{k}.off", off_text(toy(label, k)))
    dataset = open_dataset(tmp_path)
    assert dataset.counts() == {"train": 14, "validation": 2, "test": 4}
    assert len({item.name for item in dataset.items}) == 20


@pytest.mark.parametrize(("name", "cause"), [("modelnet11", "not a folder"), ("shapenetcore55", "licence")])
def test_a_missing_data_set_is_explained(home, name, cause):
    with pytest.raises(DatasetError, match=cause):
        open_dataset(name)
