import os
from functools import partial
from unittest.mock import patch

import numpy as np
import pytest
from helpers import off_text, write
from joblib import parallel_config

from shapecore import load, panoramas
from shapecore.projection import batch
from shapecore.toys import toy

SMALL = partial(panoramas, rows=8, columns=12)


@pytest.fixture
def files(folder, home):
    return sorted(folder.rglob("*.off"))[:5]


@pytest.fixture
def reads(monkeypatch):
    seen = []
    monkeypatch.setattr(batch, "load", lambda path, up: seen.append(path) or load(path, up))
    return seen


def test_the_images_are_those_of_each_source_in_order(files):
    images = batch.project([*files, toy("car")], SMALL).images
    assert isinstance(images, np.memmap)
    np.testing.assert_array_equal(images, [SMALL(shape) for shape in [*map(load, files), toy("car")]])


def test_dask_workers_give_the_same_images(files, reads):
    from distributed import Client

    settings = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    # A local cluster sets OMP_NUM_THREADS=1 in this process, which later tests' commands must not inherit.
    with patch.dict(os.environ), Client(**settings), parallel_config("dask"):
        images = batch.project(files, SMALL).images
    assert not reads  # nothing was read in this process
    np.testing.assert_array_equal(images, [SMALL(load(file)) for file in files])


def test_only_changed_content_is_projected_again(files, reads):
    batch.project(files, SMALL)
    reads.clear()
    files[0] = files[0].rename(files[0].with_stem("renamed"))
    write(files[1], off_text(toy("bed")))
    np.testing.assert_array_equal(batch.project(files, SMALL).images[1], SMALL(load(files[1])))
    assert reads == [files[1]]


def test_other_settings_or_kernels_are_projected_again(files, reads, monkeypatch):
    batch.project(files, SMALL)
    batch.project(files, partial(SMALL, depth="max"))  # the default, spelled out
    assert len(reads) == 5
    batch.project(files, partial(SMALL, depth="min"))
    batch.project(files, SMALL, up="y")
    monkeypatch.setattr(batch, "code_version", lambda *_: "next")
    batch.project(files, SMALL)
    assert len(reads) == 20


def test_an_entry_that_cannot_be_replaced_costs_no_image(files, home):
    with patch("pathlib.Path.replace", side_effect=PermissionError):
        images = batch.project(files, SMALL).images
    np.testing.assert_array_equal(images, [SMALL(load(file)) for file in files])
    assert not list(home.rglob("*.npz"))


def test_damaged_entries_are_made_again(files, home):
    expected = np.array(batch.project(files, SMALL).images)
    for entry, place in zip(home.rglob("*.npz"), [0, 70, 600, -70, None], strict=True):
        data = bytearray(entry.read_bytes())
        data[place or 0] ^= 0xFF
        entry.write_bytes(data if place is not None else b"")
    np.testing.assert_array_equal(batch.project(files, SMALL).images, expected)


def test_a_bad_file_does_not_stop_the_others(files):
    write(files[1], "OFF\n8 12 0\n")
    files[3].unlink()
    projected = batch.project(files, SMALL)
    assert projected.kept == [0, 2, 4] and len(projected.images) == 3
    assert "cut short" in projected.failed[1] and set(projected.failed) == {1, 3}
