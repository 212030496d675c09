"""The one training loop."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from accelerate import Accelerator, PartialState
from accelerate.utils import broadcast_object_list
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, one_hot
from tqdm.auto import tqdm

from shapecore.files import replacing
from shapecore.schedule import History, Schedule

CHECKPOINT_FORMAT = 1


@dataclass(frozen=True)
class Split:
    """Some `rows` of `images`, and those rows' class numbers. Only a batch is ever in memory."""

    images: Any  # an array, or anything else that an array of rows can index
    rows: np.ndarray
    labels: np.ndarray

    def __len__(self) -> int:
        return len(self.rows)

    def batch(self, chosen: np.ndarray | slice) -> tuple[Tensor, Tensor]:
        images = np.asarray(self.images[self.rows[chosen]])
        return torch.from_numpy(images), torch.from_numpy(self.labels[chosen]).long()

    def mean(self) -> Tensor:
        """The mean image."""
        sums = [self.batch(slice(start, start + 256))[0].sum(0) for start in range(0, len(self), 256)]
        return torch.stack(sums).sum(0) / len(self)


def square_loss(scores: Tensor, labels: Tensor) -> Tensor:
    """The squared distance from the softmax to the one-hot label, averaged over shapes."""
    return (scores.softmax(1) - one_hot(labels, scores.shape[1])).square().sum(1).mean()


def mean_square_loss(scores: Tensor, labels: Tensor) -> Tensor:
    """The squared errors averaged over the classes too: our reading of Yin's section 4.3."""
    return square_loss(scores, labels) / scores.shape[1]


LOSSES: dict[str, Callable[[Tensor, Tensor], Tensor]] = {
    "square": square_loss,
    "mean-square": mean_square_loss,
    "cross-entropy": cross_entropy,
    "smoothed": partial(cross_entropy, label_smoothing=0.1),
}


def process() -> PartialState:
    """This process's device and its place among the workers. Workers on CPUs join up only if told so."""
    return PartialState(cpu=not (torch.cuda.is_available() or torch.backends.mps.is_available()))


def device() -> torch.device:
    """A GPU if there is one."""
    return process().device


def uses_bfloat16(schedule: Schedule) -> bool:
    """Mixed precision is used only where the hardware has it: emulated, it is slower than float32."""
    if device().type == "cuda":
        return schedule.mixed_precision and torch.cuda.is_bf16_supported(including_emulation=False)
    return schedule.mixed_precision and device().type == "cpu" and torch.cpu._is_avx512_bf16_supported()


def train(
    network: nn.Module,
    training: Split,
    validation: Split,
    schedule: Schedule,
    seed: int = 0,
    checkpoint: Path | None = None,
    progress: bool = True,
    augment: Callable[[Tensor, Tensor], tuple[Tensor, Tensor]] | None = None,
) -> History:
    """Train, leave the network with the weights of the epoch that the schedule keeps, and return the history.

    The `checkpoint` file is written after each epoch, and a later call carries on from it. Each epoch
    is seeded by its number, so on a CPU the result is the same as that of an unbroken run. `augment` may
    change each training batch.
    """
    accelerator = Accelerator(cpu=device().type == "cpu")
    network.to(accelerator.device)
    optimizer, loss_of = _optimizer(network, schedule), LOSSES[schedule.loss]
    rates = [group["lr"] for group in optimizer.param_groups]
    history, best = _resume(checkpoint, network, optimizer)
    model = accelerator.prepare(network)
    autocast = torch.autocast(accelerator.device.type, torch.bfloat16, uses_bfloat16(schedule))

    while (stage := schedule.next_stage(history)) is not None:
        started, epoch, total = (time.perf_counter(), len(history) + 1, torch.zeros((), device=accelerator.device))
        random = np.random.default_rng([seed, epoch])
        torch.manual_seed(random.integers(2**62) + accelerator.process_index)
        order = np.concatenate([random.permutation(len(training)) for _ in range(schedule.passes(len(training)))])
        # Batches of even size, since a last batch of one shape would upset batch normalization.
        batches = np.array_split(order, math.ceil(len(order) / schedule.batch))
        talk = progress and accelerator.is_main_process
        model.train()
        for step, batch in enumerate(tqdm(batches, f"Epoch {epoch}", leave=False, disable=not talk, mininterval=1)):
            factor = schedule.rate_factor(stage, (epoch - 1 + (step + 0.5) / len(batches)) / schedule.epochs)
            for group, rate in zip(optimizer.param_groups, rates, strict=True):
                group["lr"] = rate * factor
            share = batch[accelerator.process_index :: accelerator.num_processes]
            pair = training.batch(share)
            images, labels = (each.to(accelerator.device) for each in (augment(*pair) if augment else pair))
            optimizer.zero_grad()
            with autocast:
                scores = model(images)
            loss = loss_of(scores.float(), labels) * (len(share) * accelerator.num_processes / len(batch))
            accelerator.backward(loss)
            optimizer.step()
            total += loss.detach() * len(batch)

        mean_loss = float(accelerator.reduce(total, "mean")) / len(order)
        if not math.isfinite(mean_loss):
            raise FloatingPointError(f"the loss became {mean_loss} in epoch {epoch}; try a lower rate")
        with autocast:
            scores = torch.from_numpy(outputs(network, validation, lambda x: {"scores": network(x)})["scores"])
        truth = torch.from_numpy(validation.labels).long()
        row = {
            "epoch": epoch,
            "stage": stage,
            "loss": mean_loss,
            "validation_loss": float(loss_of(scores, truth)),
            "validation_accuracy": int((scores.argmax(1) == truth).sum()) / len(truth),
            "seconds": time.perf_counter() - started,
        }
        history.append(broadcast_object_list([row])[0])  # so that all processes stop together
        if schedule.kept_epoch(history) is history[-1]:
            best = {name: value.to("cpu", copy=True) for name, value in network.state_dict().items()}
        if checkpoint and accelerator.is_main_process:
            state = {"network": network.state_dict(), "optimizer": optimizer.state_dict(), "best": best}
            _save(checkpoint, {"format": CHECKPOINT_FORMAT, "history": history, **state})
        if talk:
            tqdm.write(
                "Epoch {epoch}: loss {loss:.4f}, validation {validation_accuracy:.1%}, {seconds:.0f} s".format(**row)
            )

    network.zero_grad()
    network.load_state_dict(best)
    return history


@torch.no_grad()
def outputs(
    network: nn.Module, split: Split, through: Callable[[Tensor], dict[str, Tensor]] | None = None
) -> dict[str, np.ndarray]:
    """What the network's `describe`, or the function `through`, gives for every shape of a split."""
    network.to(device()).eval()
    describe: Any = through or network.describe
    parts = [
        {name: value.float().cpu() for name, value in describe(split.batch(slice(at, at + 32))[0].to(device())).items()}
        for at in range(0, len(split), 32)
    ]
    return {name: torch.cat([part[name] for part in parts]).numpy() for name in parts[0]}


def _optimizer(network: Any, schedule: Schedule) -> torch.optim.Optimizer:
    head = list(network.head.parameters())
    body = [each for each in network.parameters() if all(each is not other for other in head)]
    groups: Any = [{"params": body}, {"params": head, "lr": schedule.head_rate or schedule.rate}]
    shared: Any = {"lr": schedule.rate, "weight_decay": schedule.weight_decay, "fused": True}
    if schedule.optimizer == "sgd":
        return torch.optim.SGD(groups, momentum=schedule.momentum, **shared)
    adam = torch.optim.AdamW if schedule.optimizer == "adamw" else torch.optim.Adam
    return adam(groups, betas=(schedule.momentum, 0.999), **shared)


def _save(checkpoint: Path, state: dict[str, Any]) -> None:
    try:
        with replacing(checkpoint) as temporary:
            torch.save(state, temporary)
    except RuntimeError as error:  # how torch reports a failed write
        raise OSError(f"{checkpoint} could not be written; is the disk full?") from error


def _resume(
    checkpoint: Path | None, network: nn.Module, optimizer: torch.optim.Optimizer
) -> tuple[History, dict[str, Tensor]]:
    if not (checkpoint and checkpoint.exists()):
        return [], {}
    try:
        saved = torch.load(checkpoint, "cpu", weights_only=True)  # runs no pickled code
    except Exception as error:
        raise ValueError(f"{checkpoint} is damaged; delete it to train from the start") from error
    if saved["format"] > CHECKPOINT_FORMAT:
        raise ValueError(f"{checkpoint} was written by a newer shapecore")
    network.load_state_dict(saved["network"])
    optimizer.load_state_dict(saved["optimizer"])
    return saved["history"], saved["best"]
