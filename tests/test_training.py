from dataclasses import replace

import numpy as np
import pytest
import torch
from sklearn.metrics import mean_squared_error
from torch import nn

from shapecore.schedule import Schedule, best_epoch
from shapecore.training import Split, mean_square_loss, outputs, square_loss, train

QUICK = Schedule(loss="square", rate=0.05, head_rate=0.1, batch=8, epochs=4, stage_epochs=2, mixed_precision=False)
POINTS = np.random.default_rng(0).normal(size=(90, 4)).astype(np.float32)
LABELS = (POINTS[:, 0] > POINTS[:, 1]).astype(int)
TRAINING, VALIDATION = (Split(POINTS, rows, LABELS[rows]) for rows in np.split(np.arange(90), [65]))


class Small(nn.Module):
    def __init__(self, dropout=0.3, dies_after=None):
        super().__init__()
        torch.manual_seed(0)
        self.body = nn.Sequential(nn.Linear(4, 16), nn.BatchNorm1d(16), nn.Dropout(dropout))
        self.head, self.calls, self.dies_after = nn.Linear(16, 2), 0, dies_after

    def forward(self, x):
        self.calls += 1
        if self.calls == self.dies_after:
            raise KeyboardInterrupt
        return self.head(self.body(x))


def run(network, schedule=QUICK, **settings):
    return train(network, TRAINING, VALIDATION, schedule, progress=False, **settings)


def stages(schedule, accuracies):
    history = []
    while (stage := schedule.next_stage(history)) is not None:
        accuracy = accuracies[min(len(history), len(accuracies) - 1)]
        history.append(
            {"epoch": len(history) + 1, "stage": stage, "validation_accuracy": accuracy, "validation_loss": 1}
        )
    return [row["stage"] for row in history]


def test_square_loss_by_hand():
    scores = torch.tensor([[0.5, 0.25, 0.25], [0.1, 0.1, 0.8]]).log()
    assert square_loss(scores, torch.tensor([0, 1])).item() == pytest.approx((0.375 + 1.46) / 2)


def test_mean_square_loss_is_scikit_learns_mean_squared_error():
    scores, labels = torch.from_numpy(POINTS), torch.from_numpy(LABELS)
    expected = mean_squared_error(np.eye(4)[LABELS], scores.softmax(1))
    assert mean_square_loss(scores, labels).item() == pytest.approx(expected, rel=1e-5)


def test_the_default_schedule_is_the_papers():
    assert stages(Schedule(), [0.5]) == [0] * 20 + [1] * 20 + [2] * 20


def test_patience_moves_on_at_a_plateau_and_stops_when_that_brings_nothing():
    assert stages(Schedule(patience=2), [1, 2, 2, 2, 3, 3]) == [0, 0, 0, 0, 1, 1, 1, 2, 2]
    assert stages(Schedule(patience=2), [1, 2, 2]) == [0, 0, 0, 0, 1, 1]
    assert stages(Schedule(patience=2, stage_epochs=60), [1, 2, 2]) == [0, 0, 0, 0]


def test_a_falling_validation_loss_is_progress():
    history = [{"epoch": k, "stage": 0, "validation_accuracy": -k, "validation_loss": -k} for k in range(1, 9)]
    assert Schedule(patience=2).next_stage(history) == 0


def test_the_two_rates_and_their_steps_match_plain_gradient_descent():
    schedule = replace(QUICK, batch=65, epochs=2, stage_epochs=1, momentum=0, weight_decay=0)
    network, expected = Small(0), Small(0)
    history = run(network, schedule)
    assert best_epoch(history)["epoch"] == 2
    for scale in (1, 0.1):
        images, labels = TRAINING.batch(slice(None))
        expected.zero_grad()
        square_loss(expected(images), labels).backward()
        for name, weight in expected.named_parameters():
            weight.data -= scale * (0.1 if name.startswith("head") else 0.05) * weight.grad
    torch.testing.assert_close([each.cpu() for each in network.parameters()], list(expected.parameters()))


def test_it_learns_and_keeps_the_best_epoch():
    network = Small()
    history = run(network, replace(QUICK, rate=0.5, epochs=8, stage_epochs=8))
    scores = torch.from_numpy(outputs(network, VALIDATION, lambda x: {"scores": network(x)})["scores"])
    assert best_epoch(history)["validation_accuracy"] > 0.85
    assert square_loss(scores, torch.from_numpy(VALIDATION.labels)).item() == pytest.approx(
        best_epoch(history)["validation_loss"]
    )


@pytest.mark.parametrize("optimizer", ["sgd", "adam"])
@pytest.mark.parametrize("calls", [3, 15, 38])
def test_a_resumed_run_ends_with_the_same_weights(tmp_path, optimizer, calls):
    schedule, checkpoint = replace(QUICK, optimizer=optimizer), tmp_path / "checkpoint"
    expected = run(unbroken := Small(), schedule)
    with pytest.raises(KeyboardInterrupt):
        run(Small(dies_after=calls), schedule, checkpoint=checkpoint)
    history = run(resumed := Small(), schedule, checkpoint=checkpoint)
    torch.testing.assert_close(resumed.state_dict(), unbroken.state_dict(), rtol=0, atol=0)
    assert [row["loss"] for row in history] == [row["loss"] for row in expected]
    assert resumed.calls == 40 - 10 * (calls // 10)  # finished epochs are not repeated


def test_seeds_differ():
    assert run(Small(), seed=1)[-1]["loss"] != run(Small(), seed=2)[-1]["loss"]


def test_a_checkpoint_with_pickled_code_is_refused(tmp_path):
    torch.save({"format": 1, "network": Small()}, tmp_path / "checkpoint")
    with pytest.raises(ValueError, match="damaged"):
        run(Small(), checkpoint=tmp_path / "checkpoint")


def test_divergence_is_an_error():
    with pytest.raises(FloatingPointError, match="lower rate"):
        run(Small(), replace(QUICK, loss="cross-entropy", rate=1e30, head_rate=1e30))
