"""Labelled shapes, from a name, a folder of class folders, or a zip archive of one."""

from collections import Counter
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path

import numpy as np

from shapecore.datasets.modelnet import MODELNET, find_modelnet, unpacked
from shapecore.datasets.shapenet import shrec_labels, shrec_number
from shapecore.datasets.walking import DatasetError, class_files, visible
from shapecore.files import data_home
from shapecore.reading import READERS
from shapecore.shape import Shape

NAMES = ("toy", *MODELNET, *(f"{name}-points" for name in MODELNET), "shapenetcore55")


@dataclass(frozen=True)
class Item:
    """One shape of a data set. `split` is "train", "validation" or "test"."""

    name: str
    label: str
    split: str
    source: Path | Shape
    sublabel: str = ""


@dataclass(frozen=True)
class Dataset:
    """`official` is the published size of each split, and `skipped` says why a file is not among the items."""

    name: str
    items: list[Item] = field(repr=False)
    official: dict[str, int] | None = None
    skipped: dict[str, str] = field(default_factory=dict)
    up: str | None = None

    @property
    def classes(self) -> list[str]:
        return sorted({item.label for item in self.items})

    def counts(self) -> dict[str, int]:
        """The number of shapes in each split."""
        found = Counter(item.split for item in self.items)
        return {split: found[split] for split in ("train", "validation", "test")}

    def __str__(self) -> str:
        counts = self.counts()
        found = {"train": counts["train"] + counts["validation"], "test": counts["test"]}
        of = {split: f" of the official {n:,}" for split, n in (self.official or {}).items()}
        return (
            f"{self.name}: {len(self.classes)} classes, {found['train']:,}{of.get('train', '')} training shapes "
            f"({counts['validation']:,} held out for validation), {found['test']:,}{of.get('test', '')} test shapes"
        )


def open_dataset(where: str | PathLike[str] = "toy", progress: bool = True) -> Dataset:
    """One of `NAMES`, or a folder or zip archive laid out as `<class>/<train or test>/<file>`.

    With no train and test folders, a fifth of each class becomes the test split.
    """
    name, path = str(where).lower(), Path(where).expanduser()
    if name == "toy":
        from shapecore.toys import toy_set

        return Dataset("toy", with_validation([Item(*row) for row in toy_set()]))
    if isinstance(where, str) and name == "shapenetcore55":
        path = data_home() / "ShapeNetCore55"
        if not path.is_dir():
            raise DatasetError(f"ShapeNet needs a licence, so it is not downloaded; put SHREC's release at {path}")
    elif isinstance(where, str) and name in NAMES:
        path = find_modelnet(name, progress)
    elif path.is_file():
        path = unpacked(path, progress)
    if not path.is_dir():
        raise DatasetError(f"{where} is not a folder, a zip archive or one of {', '.join(NAMES)}")
    return _from_folder(path.resolve())


def with_validation(items: list[Item]) -> list[Item]:
    """Move the same number of training shapes of every class to the validation split.

    That is a tenth of the training set, but at most a quarter of the smallest class. The choice does not
    depend on a run's seed, so runs can be compared shape by shape.
    """
    sizes = Counter(item.label for item in items if item.split == "train")
    for label in sorted({item.label for item in items}):
        if sizes[label] < 2:
            raise DatasetError(f"a class needs at least 2 training shapes, and {label!r} has {sizes[label]}")
    each = max(min(sizes.total() // (10 * len(sizes)), min(sizes.values()) // 4), 1)
    return _moved(items, "validation", dict.fromkeys(sizes, each))


def _moved(items: list[Item], split: str, counts: dict[str, int]) -> list[Item]:
    """The items, with `counts[label]` of each class's training shapes moved at random to `split`."""
    items, left = list(items), dict(counts)
    for index in np.random.default_rng(0).permutation(len(items)):
        item = items[index]
        if item.split == "train" and left[item.label]:
            items[index] = replace(item, split=split)
            left[item.label] -= 1
    return items


def _from_folder(root: Path) -> Dataset:
    while len(inside := [each for each in visible(root) if each.is_dir()]) == 1:  # an archive's wrapper
        root = inside[0]
    if len(inside) < 2:
        raise DatasetError(f"{root} must hold one folder for each class, and at least two")
    found, skipped, shrec = [], {}, shrec_labels(root)
    for file, folder, split in class_files(root):
        label, sublabel = shrec.get(shrec_number(file), ("", "")) if shrec else (folder, "")
        if file.parent == root and (shrec or file.stem.lower() == "readme"):
            continue  # these describe the data set
        if file.suffix.lower() not in READERS:
            skipped[file.relative_to(root).as_posix()] = "not a kind of file that holds a shape"
        elif label:
            found.append((file, label, split, sublabel))
        else:
            skipped[file.relative_to(root).as_posix()] = "it has no class"
    if not found:
        raise DatasetError(f"the folders in {root} hold no file of a known kind ({', '.join(READERS)})")
    unique = len({file.stem for file, *_ in found}) == len(found)
    items = [
        Item(file.stem if unique else file.relative_to(root).as_posix(), label, split, file, sublabel)
        for file, label, split, sublabel in found
    ]
    if not any(item.split == "test" for item in items):
        sizes = Counter(item.label for item in items if item.split == "train")
        items = _moved(items, "test", {label: max(size // 5, 1) for label, size in sizes.items()})
    if not any(item.split == "validation" for item in items):
        items = with_validation(items)
    known = MODELNET.get(root.name.lower().removesuffix("-points"))
    name = root.name.lower() if root.name.lower() in NAMES[1:] else root.name
    return Dataset(name, items, known.counts if known else None, skipped, up="y" if shrec else None)
