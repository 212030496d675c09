"""The studies' folds and cheap models. Each predicts every shape once, from the folds that it is not in."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import torch
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.model_selection import StratifiedKFold
from sklearn.svm import SVC
from torch import Tensor, nn

from shapecore.networks.depthpano import blend_pool
from shapecore.schedule import OneCycle, Schedule
from shapecore.svm import polynomial_svm
from shapecore.training import Split, outputs, train

FOLDS = 5


def folds(labels: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The rows to train on and the rows to score, for each fold."""
    return StratifiedKFold(FOLDS, shuffle=True, random_state=0).split(labels, labels)


def train_unchecked(network: nn.Module, training: Split, schedule: Schedule, seed: int) -> None:
    """Train on a schedule that keeps its last epoch whatever it scores, for which a token validation split will do."""
    token = Split(training.images, training.rows[:1], training.labels[:1])
    train(network, training, token, schedule, seed, progress=False)


def pixel_svm(images: np.ndarray, tested: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """An SVM with a Gaussian kernel on the pixels. It learns from `images`, and is asked about `tested`."""
    known, asked = (each.reshape(len(labels), -1) for each in (images, tested))
    squares = euclidean_distances(known, squared=True)
    across = squares if tested is images else euclidean_distances(asked, known, squared=True)
    kernel, across = (np.exp(-2 * each / squares.mean()) for each in (squares, across))
    predicted = np.empty_like(labels)
    for taught, held in folds(labels):
        svm = SVC(C=10, kernel="precomputed", class_weight="balanced")
        predicted[held] = svm.fit(kernel[np.ix_(taught, taught)], labels[taught]).predict(across[np.ix_(held, taught)])
    return predicted


class Branches(nn.Module):
    """3V-DepthPano in miniature: three convolutions and a dense layer, blended after layer `blend_after` of the four.

    With `blend_after=None` the views' last maps are joined end to end instead.
    """

    def __init__(self, classes: int, size: tuple[int, ...], blend_after: int | None) -> None:
        super().__init__()
        views, rows, columns = size
        self.blend_after, inputs = blend_after, 64 * (rows // 8) * (columns // 8) * (1 if blend_after else views)
        self.layers = nn.ModuleList(
            nn.Sequential(nn.Conv2d(a, b, 3, 2, 1, bias=False), nn.BatchNorm2d(b), nn.ReLU())
            for a, b in pairwise((1, 16, 32, 64))
        )
        self.layers.append(nn.Sequential(nn.Flatten(), nn.Linear(inputs, 128), nn.ReLU()))
        self.head = nn.Linear(128, classes)

    def forward(self, images: Tensor) -> Tensor:
        return self.describe(images)["scores"]

    def describe(self, images: Tensor) -> dict[str, Tensor]:
        maps = images.flatten(0, 1)[:, None]
        for number, layer in enumerate(self.layers, 1):
            maps = layer(maps.reshape(len(images), -1) if number == 4 and not self.blend_after else maps)
            if number == self.blend_after:
                maps = blend_pool(maps, images.shape[1])
        return {"scores": self.head(maps), "features": maps}


def small_network(
    images: np.ndarray,
    tested: np.ndarray,
    labels: np.ndarray,
    blend_after: int | None = 3,
    loss: str = "cross-entropy",
    svm: bool = False,
    rare: str | None = None,
) -> np.ndarray:
    """`Branches`, trained for 8 epochs with another seed in each fold. `svm` puts Hoang's SVM in place of its head.

    `rare` leaves every second class only a fifth of its training shapes. They are "kept" so, or "oversampled".
    """
    predicted, schedule = np.empty_like(labels), OneCycle("adamw", loss, 4e-3, None, batch=64, epochs=8)
    for fold, (taught, held) in enumerate(folds(labels)):
        if rare:
            members = [taught[labels[taught] == k] for k in np.unique(labels)]
            thinned = [rows[:: 5 if k % 2 else 1] for k, rows in enumerate(members)]
            repeated = [np.resize(few, len(rows)) for few, rows in zip(thinned, members, strict=True)]
            taught = np.concatenate(repeated if rare == "oversampled" else thinned)
        torch.manual_seed(fold)
        network = Branches(labels.max() + 1, images.shape[1:], blend_after)
        training = Split(images, taught, labels[taught])
        train_unchecked(network, training, schedule, fold)
        found = outputs(network, Split(tested, held, labels[held]))
        predicted[held] = found["scores"].argmax(axis=1)
        if svm:
            machine = polynomial_svm().fit(outputs(network, training)["features"], training.labels)
            predicted[held] = machine.predict(found["features"])
    return predicted
