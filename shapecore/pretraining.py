"""Pretraining the paper's AlexNet on photographs (Yin, section 4.2)."""

from dataclasses import asdict
from pathlib import Path

import numpy as np
import torch
from joblib import Parallel, delayed
from PIL import Image
from torch import Tensor, nn
from tqdm.auto import tqdm

from shapecore.datasets import DatasetError, Item, with_validation
from shapecore.datasets.walking import class_files
from shapecore.files import code_version, fingerprint
from shapecore.networks.alexnet import alexnet, crop
from shapecore.networks.weights import save_weights
from shapecore.schedule import History, Schedule
from shapecore.training import Split, train

# The paper gives all of this but the batch size, for which we take Krizhevsky's.
PRETRAINING = Schedule(loss="cross-entropy", rate=0.1, head_rate=None, batch=128, epochs=100)


class Photographs:
    """Image files, read a batch at a time as (n, 3, 256, 256), on about the scale of a panorama."""

    def __init__(self, files: list[Path]) -> None:
        self.files = files

    def __getitem__(self, rows: np.ndarray) -> np.ndarray:
        pictures = Parallel(-1, backend="threading")(delayed(_read)(self.files[row]) for row in rows)
        return (np.stack(pictures).transpose(0, 3, 1, 2) / np.float32(255) - 0.45) / 0.225


class CroppingAlexNet(nn.Module):
    def __init__(self, classes: int) -> None:
        super().__init__()
        self.backbone = alexnet(classes)

    @property
    def head(self) -> nn.Module:
        return self.backbone[-1]

    def forward(self, pictures: Tensor) -> Tensor:
        return self.backbone(crop(pictures, at_random=self.training))


def pretrain(
    folder: Path, out: Path, schedule: Schedule = PRETRAINING, seed: int = 0, progress: bool = True
) -> History:
    """Train on `folder/<class>/` or `folder/train/<class>/` and write weights that `DepthPano` can start from."""
    if out.exists():
        raise FileExistsError(f"{out} exists; move it, or choose another output file")
    items = []
    for file, label, split in class_files(folder):
        if label and split != "test" and file.suffix.lower() in Image.registered_extensions():
            items.append(Item(file.relative_to(folder).as_posix(), label, split, file))
        elif label and split != "test" and progress:
            tqdm.write(f"Left out {file}: not a picture")
    classes = {label: number for number, label in enumerate(sorted({item.label for item in items}))}
    if len(classes) < 2:
        raise DatasetError(f"{folder} must hold a folder of pictures for each class, and at least two")
    if not any(item.split == "validation" for item in items):
        items = with_validation(items)
    photographs = Photographs([folder / item.name for item in items])
    labels, splits = np.array([classes[item.label] for item in items]), np.array([item.split for item in items])
    training, validation = (
        Split(photographs, np.flatnonzero(splits == name), labels[splits == name]) for name in ("train", "validation")
    )

    torch.manual_seed(seed)
    network = CroppingAlexNet(len(classes))
    files = [(item.name, file.stat().st_size) for item, file in zip(items, photographs.files, strict=True)]
    code = code_version("pretraining.py", "training.py", "networks/alexnet.py")
    checkpoint = out.with_suffix(f".{fingerprint(asdict(schedule), seed, files, code)}.checkpoint")
    history = train(network, training, validation, schedule, seed, checkpoint, progress)
    save_weights(network.backbone, out, classes=list(classes), schedule=asdict(schedule), history=history)
    checkpoint.unlink(missing_ok=True)
    return history


def _read(file: Path) -> np.ndarray:
    try:
        with Image.open(file) as picture:
            picture.draft("RGB", (256, 256))  # a JPEG can be decoded straight to a smaller size
            return np.asarray(picture.convert("RGB").resize((256, 256)))
    except OSError as error:
        raise DatasetError(f"{file} is not a readable picture ({error})") from None
