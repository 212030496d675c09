"""Finding the files in a folder of class folders."""

from collections.abc import Iterator
from pathlib import Path

from shapecore.reading import READERS

LITTER = ("__macosx", "thumbs.db", "desktop.ini")
SPLITS = {"train": "train", "training": "train", "test": "test", "testing": "test"} | dict.fromkeys(
    ("val", "valid", "validation"), "validation"
)


class DatasetError(ValueError):
    """A data set cannot be found or used."""


def visible(folder: Path) -> list[Path]:
    """What a folder holds, in the same order everywhere, without hidden files and the system's litter."""
    entries = [each for each in folder.iterdir() if each.name[0] != "." and each.name.lower() not in LITTER]
    return sorted(entries, key=lambda each: each.name)


def files_below(folder: Path) -> Iterator[Path]:
    """Every visible file at any depth."""
    for each in visible(folder):
        if each.is_dir():
            yield from files_below(each)
        else:
            yield each


def shape_files(folder: Path) -> list[Path]:
    """The visible files, at any depth, that end as shapes do. There must be one."""
    files = [each for each in files_below(folder) if each.suffix.lower() in READERS]
    if not files:
        raise DatasetError(f"{folder} holds no file of a known kind ({', '.join(READERS)})")
    return files


def class_files(root: Path) -> Iterator[tuple[Path, str, str]]:
    """File, class (or "") and split, for `<class>/<split>/...`, `<split>/<class>/...` or `<class>/...`."""
    for file in files_below(root):
        folders = file.relative_to(root).parts[:-1][:2]
        labels = [name for name in folders if name.lower() not in SPLITS]
        splits = [SPLITS[name.lower()] for name in folders if name.lower() in SPLITS]
        yield file, labels[0] if labels else "", splits[0] if splits else "train"
