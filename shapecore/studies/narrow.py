"""CNN-SVM with a sixteenth of its last filters, quick enough to compare ways of training it in every fold."""

from dataclasses import asdict, replace
from typing import Any

import numpy as np
import torch

from shapecore.networks.cnn_svm import CnnSvm
from shapecore.recipes import HOANG
from shapecore.schedule import History, Schedule
from shapecore.studies.models import folds, train_unchecked
from shapecore.svm import polynomial_svm
from shapecore.training import Split, outputs

FILTERS = (8, 32, 128, 32)
RATE = 16 * HOANG.rate  # the dense layer has a sixteenth of the inputs, so a step moves its outputs about as far


class _KeepingTheLast(Schedule):
    def kept_epoch(self, history: History) -> dict[str, Any]:
        return history[-1]


def narrow_cnn_svm(
    images: np.ndarray,
    tested: np.ndarray,
    labels: np.ndarray,
    frozen: bool = False,
    centre: bool = True,
    head_relu: bool = False,
    **changes: Any,
) -> np.ndarray:
    """The network, trained for 10 epochs unless `changes` to its schedule say otherwise, and then Hoang's SVM.

    `frozen` leaves the convolutions at their random start.
    """
    predicted = np.empty_like(labels)
    schedule = _KeepingTheLast(**asdict(replace(HOANG, rate=RATE, epochs=10, patience=None)) | changes)
    for fold, (taught, held) in enumerate(folds(labels)):
        torch.manual_seed(fold)
        training = Split(images, taught, labels[taught])
        network = CnnSvm(labels.max() + 1, training.mean(), FILTERS, centre=centre, head_relu=head_relu)
        network.convolutions.requires_grad_(not frozen)
        train_unchecked(network, training, schedule, fold)
        machine = polynomial_svm().fit(outputs(network, training)["features"], training.labels)
        predicted[held] = machine.predict(outputs(network, Split(tested, held, labels[held]))["features"])
    return predicted
