"""DeepPano (Shi et al. 2015), the one-panorama baseline of both papers."""

from itertools import pairwise

import torch
from torch import Tensor, nn

FILTERS, SIZES = (96, 256, 384, 512), (5, 5, 3, 3)
WRAP = 36  # the columns that the four unpadded convolutions use up


class DeepPano(nn.Module):
    """Panoramas (n, 3, 64, 160) to class scores, from the one about z alone.

    A turn about z shifts that panorama sideways, and the maximum of each row does not notice a shift.
    """

    def __init__(self, classes: int, hidden: int = 4096) -> None:
        super().__init__()
        self.convolutions = nn.Sequential()
        for (inputs, outputs), size in zip(pairwise((1, *FILTERS)), SIZES, strict=True):
            block = nn.Conv2d(inputs, outputs, size), nn.MaxPool2d(2, ceil_mode=True), nn.ReLU()
            self.convolutions.append(nn.Sequential(*block))
        self.row_maximum = nn.AdaptiveMaxPool2d((2, 1))  # 64 rows have become 2
        self.dense = nn.Sequential(
            nn.Flatten(),
            nn.Linear(2 * FILTERS[-1], hidden),
            nn.ReLU(),
            nn.Dropout(0.5),
            nn.Linear(hidden, hidden),
            nn.ReLU(),
        )
        self.dropout, self.head = nn.Dropout(0.5), nn.Linear(hidden, classes)
        for layer in self.modules():
            if isinstance(layer, nn.Conv2d | nn.Linear):
                nn.init.kaiming_uniform_(layer.weight, a=1)  # variance 1 / inputs
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def forward(self, panoramas: Tensor) -> Tensor:
        return self.describe(panoramas)["scores"]

    def describe(self, panoramas: Tensor) -> dict[str, Tensor]:
        """The class scores, and the last hidden layer as the shape's descriptor."""
        panorama = panoramas[:, 2:]
        padded = torch.cat([panorama, panorama[..., :WRAP]], dim=3)
        features = self.dense(self.row_maximum(self.convolutions(padded)))
        return {"scores": self.head(self.dropout(features)), "features": features}
