"""How a network is trained, as data, and when its training moves on or stops."""

import math
from dataclasses import dataclass
from typing import Any

from shapecore.projection import check_choice

History = list[dict[str, Any]]


@dataclass(frozen=True)
class Schedule:
    """The defaults are Yin's fine-tuning (section 4.3), with our batch size.

    Training has stages of `stage_epochs`, each at a tenth of the rate of the one before, for `epochs` in
    all. With `patience`, a stage also ends after that many epochs without a new best validation accuracy or
    loss, and training ends after a stage that brought none. `head_rate` is the last layer's rate.
    """

    optimizer: str = "sgd"
    loss: str = "mean-square"
    rate: float = 1e-4
    head_rate: float | None = 1e-2
    momentum: float = 0.9
    weight_decay: float = 8e-4
    batch: int = 16
    epochs: int = 60
    stage_epochs: int = 20
    patience: int | None = None
    mixed_precision: bool = True

    def __post_init__(self) -> None:
        check_choice("optimizer", self.optimizer, ("sgd", "adam", "adamw"))
        check_choice("loss", self.loss, ("square", "mean-square", "cross-entropy", "smoothed"))
        counts = {"batch": self.batch, "epochs": self.epochs, "stage_epochs": self.stage_epochs}
        for name, count in (counts | ({} if self.patience is None else {"patience": self.patience})).items():
            if not isinstance(count, int) or count < 1:
                raise ValueError(f"{name} must be a whole number from 1 up, not {count!r}")
        amounts = {"rate": self.rate, "momentum": self.momentum, "weight_decay": self.weight_decay}
        for name, amount in (amounts | {"head_rate": self.head_rate or 0}).items():
            if not isinstance(amount, int | float) or not amount >= 0:
                raise ValueError(f"{name} must be a number from 0 up, not {amount!r}")

    def next_stage(self, history: History) -> int | None:
        """The stage of the next epoch, counted from 0, or None when training is over."""
        if not history:
            return 0
        stage = history[-1]["stage"]
        in_stage = sum(epoch["stage"] == stage for epoch in history)
        # Accuracy on a few hundred shapes is noisy, so a new low in the loss also counts as progress.
        lowest = min(history, key=lambda epoch: epoch["validation_loss"])
        since_best = len(history) - max(best_epoch(history)["epoch"], lowest["epoch"])
        stalled = self.patience is not None and min(since_best, in_stage) >= self.patience
        if len(history) >= self.epochs or (stalled and since_best >= in_stage):
            return None
        stage += stalled or in_stage >= self.stage_epochs
        return stage if stage * self.stage_epochs < self.epochs else None

    def rate_factor(self, stage: int, progress: float) -> float:
        """What the rates are multiplied by, in a `stage` and at a `progress` from 0 to 1 through all the epochs."""
        return 0.1**stage

    def passes(self, shapes: int) -> int:
        """How many times an epoch goes through the training shapes."""
        return 1

    def kept_epoch(self, history: History) -> dict[str, Any]:
        """The epoch whose weights the network is left with."""
        return best_epoch(history)


@dataclass(frozen=True)
class OneCycle(Schedule):
    """The rate rises for a share `warm_up` of the steps, then falls to zero, and the last epoch is kept.

    A training set of fewer than `least_shapes` is gone through several times an epoch.
    """

    warm_up: float = 0.15
    least_shapes: int = 500

    def __post_init__(self) -> None:
        super().__post_init__()
        if not isinstance(self.warm_up, float) or not 0 < self.warm_up < 1:
            raise ValueError(f"warm_up must be between 0 and 1, not {self.warm_up!r}")
        if not isinstance(self.least_shapes, int) or self.least_shapes < 1:
            raise ValueError(f"least_shapes must be a whole number from 1 up, not {self.least_shapes!r}")

    def next_stage(self, history: History) -> int | None:
        return 0 if len(history) < self.epochs else None

    def rate_factor(self, stage: int, progress: float) -> float:
        return min(progress / self.warm_up, (1 - progress) / (1 - self.warm_up))

    def passes(self, shapes: int) -> int:
        return math.ceil(self.least_shapes / shapes)

    def kept_epoch(self, history: History) -> dict[str, Any]:
        return history[-1]


def best_epoch(history: History) -> dict[str, Any]:
    """The epoch with the highest validation accuracy, and among those the lowest validation loss."""
    return max(history, key=lambda epoch: (epoch["validation_accuracy"], -epoch["validation_loss"]))
