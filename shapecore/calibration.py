"""How far to trust `compact`: confidences that mean what they say, and a line past which a shape is unfamiliar."""

import numpy as np
import torch
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax
from torch.nn.functional import normalize

from shapecore.networks.compact import TIPS, Compact
from shapecore.training import Split, outputs

UNSURE = 0.05  # the share of held-out shapes of known classes that may be called unfamiliar


def calibrate(network: Compact, training: Split, validation: Split) -> None:
    """Set the network's draws and prototypes from `training`, and its temperature and threshold from `validation`."""
    chosen = np.concatenate([np.flatnonzero(training.labels == k)[:50] for k in range(network.classes)])
    # A network that learned from sparse clouds has never seen a full panorama, and must not be shown one.
    distinct = [
        len(np.unique(each.reshape(-1, 3) @ [1, np.e, np.pi])) for each in training.images[training.rows[chosen]]
    ]
    network.draws.fill_(max(round(np.quantile(distinct, 0.9) / training.images.shape[2]), 1))
    known = outputs(network, Split(training.images, training.rows[chosen], training.labels[chosen]))["features"]
    means = np.array([known[training.labels[chosen] == k].sum(axis=0) for k in range(network.classes)])
    network.prototypes.copy_(normalize(torch.from_numpy(means)))
    network.temperature.fill_(1)
    found = outputs(network, validation, lambda x: network.vote(x, TIPS.to(x).expand(len(x), 6, 3, 3)))
    network.temperature.fill_(best_temperature(found["scores"], validation.labels))
    network.familiar.fill_(threshold(found["familiarity"]))


def best_temperature(scores: np.ndarray, labels: np.ndarray) -> float:
    """The divisor of the scores that gives the labels the highest likelihood.

    One imagined mistake is counted too, so that a few shapes, all right, do not make the model certain.
    """

    def loss(temperature: float) -> float:
        logs = log_softmax(scores.astype(float) / temperature, axis=1)
        return -logs[np.arange(len(labels)), labels].sum() - logs.mean()

    return float(minimize_scalar(loss, bounds=(0.1, 10), method="bounded").x)


def threshold(familiarity: np.ndarray) -> float:
    """The familiarity that all but `UNSURE` of these shapes reach. Too few to show that get a margin instead."""
    if len(familiarity) * UNSURE >= 1:
        return float(np.quantile(familiarity, UNSURE))
    return float(familiarity.min() - 2 * familiarity.std() - 0.02)
