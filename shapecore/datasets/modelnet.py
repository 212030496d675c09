"""Getting ModelNet onto the disk: a folder that is there, else an archive that is there, else a download.

ModelNet is by Wu et al., "3D ShapeNets", CVPR 2015, and is offered for academic research only.
"""

import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from filelock import FileLock
from joblib import Parallel, delayed
from tqdm.auto import tqdm

from shapecore.datasets.walking import DatasetError, files_below
from shapecore.files import data_home, fingerprint
from shapecore.reading import load
from shapecore.shape import ShapeError

POINTS = 1024
MAX_UNPACKED = 200 * 2**30  # ModelNet40 unpacks to about 10 GiB


@dataclass(frozen=True)
class Release:
    folder: str
    counts: dict[str, int]
    sha256: str
    mirrors: tuple[str, ...]


MODELNET = {
    "modelnet10": Release(
        "ModelNet10",
        {"train": 3991, "test": 908},
        "9d8679435fc07d1d26f13009878db164a7aa8ea5e7ea3c8880e42794b7307d51",
        (
            "https://3dvision.princeton.edu/projects/2014/3DShapeNets/ModelNet10.zip",
            "https://3dshapenets.cs.princeton.edu/ModelNet10.zip",
            "http://vision.princeton.edu/projects/2014/3DShapeNets/ModelNet10.zip",
        ),
    ),
    "modelnet40": Release(
        "ModelNet40",
        {"train": 9843, "test": 2468},
        "42dc3e656932e387f554e25a4eb2cc0e1a1bd3ab54606e2a9eae444c60e536ac",
        ("https://modelnet.cs.princeton.edu/ModelNet40.zip",),
    ),
}


def find_modelnet(name: str, progress: bool = True) -> Path:
    """The folder of "modelnet10" or "modelnet40", or of their "-points" forms, sampled from the meshes."""
    meshes = name.removesuffix("-points")
    release = MODELNET[meshes]
    folder = data_home() / (release.folder + name.removeprefix(meshes))
    if folder.is_dir():
        return folder
    if name != meshes:
        return _sampled(find_modelnet(meshes, progress), folder, progress)
    archive = folder.with_suffix(".zip")
    return unpacked(archive if archive.is_file() else download(release, progress), progress) / release.folder


def download(release: Release, progress: bool = True) -> Path:
    """Try each mirror until one gives an archive with the right checksum."""
    import pooch

    archive, causes = data_home() / f"{release.folder}.zip", []
    with _draft(archive) as draft:
        if not draft:
            return archive  # another run has just fetched it
        for mirror in release.mirrors:
            try:
                fetched = pooch.retrieve(mirror, f"sha256:{release.sha256}", archive.name, draft, progressbar=progress)
                return Path(fetched).replace(archive)
            except (OSError, ValueError) as error:  # a dead link or cut connection; a wrong checksum
                causes.append(f"\n  {mirror}: {error}")
    raise DatasetError(
        f"{release.folder} could not be downloaded:{''.join(causes)}\n"
        f"Fetch {archive.name} by hand and put it at {archive}, or give its path as the data set."
    )


def unpacked(archive: Path, progress: bool = True) -> Path:
    """A folder with the contents of a zip archive, unpacked once for each version of those contents."""
    try:
        with zipfile.ZipFile(archive) as zipped:
            members = zipped.infolist()
            if sum(each.file_size for each in members) > MAX_UNPACKED:
                raise DatasetError(f"{archive} unpacks to more than the limit of {MAX_UNPACKED // 2**30} GiB")
            version = fingerprint([(each.filename, each.CRC, each.file_size) for each in members])
            folder = data_home() / "unpacked" / version / archive.stem
            with _building(folder) as draft:
                for member in tqdm(members, "Unpacking", disable=not progress) if draft else ():
                    zipped.extract(member, draft)  # which drops ".." and roots from names
    except (zipfile.BadZipFile, zlib.error) as error:
        raise DatasetError(f"{archive} is not a whole zip archive ({error})") from None
    return folder


def _sampled(meshes: Path, folder: Path, progress: bool) -> Path:
    def sample(file: Path, draft: Path) -> None:
        target = (draft / file.relative_to(meshes)).with_suffix(".npy")
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            points = load(file).sample(POINTS, seed=zlib.crc32(file.name.encode())).vertices
        except ShapeError:
            shutil.copy(file, target.parent)  # so that each run reports it
        else:
            points = points - points.mean(axis=0)
            np.save(target, (points / np.linalg.norm(points, axis=1).max()).astype(np.float32))

    with _building(folder) as draft:
        if draft:
            files = tqdm(list(files_below(meshes)), "Sampling points", disable=not progress)
            Parallel(-1, backend="threading")(delayed(sample)(file, draft) for file in files)
    return folder


@contextmanager
def _building(folder: Path) -> Iterator[Path | None]:
    """Give an empty draft that becomes `folder` when the block finishes, or None if `folder` is there."""
    with _draft(folder) as draft:
        yield draft
        if draft:
            draft.rename(folder)


@contextmanager
def _draft(target: Path) -> Iterator[Path | None]:
    """Give an empty folder in which one process at a time can make `target`, or None if `target` is there."""
    draft = target.with_name(f".{target.name}.draft")
    target.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{draft}.lock"):
        if target.exists():
            yield None
            return
        shutil.rmtree(draft, ignore_errors=True)  # what a killed process left
        draft.mkdir()
        try:
            yield draft
        finally:
            shutil.rmtree(draft, ignore_errors=True)
