"""One training step of CNN-SVM: ours, the usual way, and where our time goes."""

from collections import Counter
from collections.abc import Callable

import numpy as np
import torch
from measuring import Row, figure, shown

from shapecore.networks.cnn_svm import CnnSvm
from shapecore.training import Split

PARTS = {  # of a training step, by the names of torch's operations
    "Dense layer, both gradients": ("_ReluDenseBackward",),
    "Dense layer, forward": ("aten::bmm",),
    "Adam": ("aten::_fused_adam_",),
    "Convolutions, forward and backward": ("aten::mkldnn_convolution", "aten::convolution_backward"),
    "Batch normalization": ("aten::native_batch_norm", "aten::native_batch_norm_backward"),
}


def training_step(folded: bool) -> Callable[[torch.Tensor], np.ndarray]:
    """One Adam step. The alternative is the usual way to write the network: stock layers and stock Adam."""
    torch.manual_seed(0)
    ours = CnnSvm(10, torch.zeros(12, 32, 32))
    network: torch.nn.Module = ours
    if not folded:
        dense = torch.nn.Linear(512 * 36 * 36, 128)
        dense.weight.data, dense.bias.data = ours.dense.data.permute(2, 1, 0).flatten(1), ours.dense_bias.data
        network = torch.nn.Sequential(
            *ours.convolutions, ours.norm, torch.nn.ReLU(), torch.nn.Flatten(), dense, ours.head
        )
    optimizer = torch.optim.Adam(network.parameters(), 1e-6, fused=folded or None)

    def step(images: torch.Tensor) -> np.ndarray:
        optimizer.zero_grad()
        loss = torch.nn.functional.cross_entropy(network(images), torch.arange(16) % 10)
        loss.backward()
        optimizer.step()
        return loss.detach().numpy()

    return step


def step_profile(split: Split) -> list[Row]:
    """Where a training step's time goes, fetching its batch included."""
    step, batches = training_step(True), np.random.default_rng(0).permutation(len(split))[:160].reshape(10, 16)
    step(split.batch(batches[0])[0])
    with torch.profiler.profile() as profile:
        for batch in batches:
            with torch.profiler.record_function("batch"):
                images = split.batch(batch)[0]
            step(images)
    part_of = {name: part for part, names in (PARTS | {"Fetching the batch": ("batch",)}).items() for name in names}
    spent: Counter[str] = Counter()
    for event in profile.key_averages():
        spent[part_of.get(event.key, "All else")] += event.self_cpu_time_total
    return [
        shown({"Part": part, "ms": figure(each / 1000 / len(batches)), "Share": f"{each / spent.total():.1%}"})
        for part, each in spent.most_common()
    ]
