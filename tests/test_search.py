import json
import subprocess
import sys

import numpy as np
import pytest
from helpers import command, off_text, write

from shapecore import ShapeClassifier, pretrained
from shapecore.search import search
from shapecore.studies.changes import shuffled, tumbled
from shapecore.toys import toy


@pytest.fixture
def files(tmp_path, home):
    names = [(name, k) for name in ("airplane", "chair", "table") for k in range(3)]
    return [write(tmp_path / "all" / name / f"{k}.off", off_text(tumbled(toy(name, k)))) for name, k in names]


def test_the_ranking_is_by_the_models_features(files, tmp_path):
    features = pretrained("modelnet40").transform(files)
    distances = np.linalg.norm(features[1:] - features[0], axis=1)
    found = search(files[0], tmp_path / "all", top=99).matches
    assert found == pytest.approx(dict(zip(files[1:], distances, strict=True)), abs=1e-4)
    assert list(found.values()) == sorted(found.values()) and set(list(found)[:2]) == set(files[1:3])


def test_a_copy_in_another_pose_and_order_comes_first(files, tmp_path):
    query = write(tmp_path / "query.off", off_text(shuffled(toy("chair", 1))))
    assert list(search(query, tmp_path / "all", top=1).matches) == [files[4]]


def test_only_new_content_is_looked_at_again(files, tmp_path, monkeypatch):
    search(files[0], tmp_path / "all")
    seen, attempt = [], ShapeClassifier.attempt
    monkeypatch.setattr(ShapeClassifier, "attempt", lambda self, new: seen.extend(new) or attempt(self, new))
    files[1].rename(files[1].with_stem("renamed"))
    files[2].unlink()
    write(files[8], off_text(toy("airplane", 9)))
    assert set(search(files[0], tmp_path / "all", top=2).matches) == {files[1].with_stem("renamed"), files[8]}
    assert seen == [files[8]]


def test_a_repeated_search_does_not_import_torch(files, tmp_path):
    write(tmp_path / "all" / "notes.txt", "not a shape")
    search(files[0], tmp_path / "all")
    code = "import sys; from shapecore.search import search; search(*sys.argv[1:]); assert 'torch' not in sys.modules"
    subprocess.run([sys.executable, "-c", code, files[0], tmp_path / "all"], check=True)


def test_a_damaged_store_is_made_again(files, tmp_path, home):
    before = search(files[0], tmp_path / "all")
    write(next(home.rglob("*.sqlite")), b"damaged" * 999)
    assert search(files[0], tmp_path / "all") == before


def test_the_command_names_bad_files_and_finishes(files, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "all" / "bad.off", "")
    result = command("search all/chair/0.off --in all --top 2 --json")
    assert [set(row) for row in json.loads(result.stdout)] == [{"file", "distance"}] * 2
    assert result.exit_code == 3 and "bad.off: the file is empty" in result.stderr
    for line, cause in (("all/bad.off --in all", "is empty"), ("all/chair/0.off --in gone", "gone")):
        result = command(f"search {line}")
        assert result.exit_code == 1 and cause in result.stderr
