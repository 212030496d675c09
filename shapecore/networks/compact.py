"""`compact`, our own model: small panoramas of surface points, and a network that also knows which way is up."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

from shapecore.projection import check_grid
from shapecore.shape import rodrigues


def _quarter_turns(*turns: tuple[tuple[int, int, int], int]) -> Tensor:
    return torch.tensor(np.array([rodrigues(*each) for each in turns]).round()).float()


# A cube can rest on 6 faces and then face 4 ways. The first of each leaves a shape as it is.
TIPS = _quarter_turns(*(((1, 0, 0), angle) for angle in (0, 90, 180, 270)), ((0, 1, 0), 90), ((0, 1, 0), 270))
HEADINGS = _quarter_turns(*(((0, 0, 1), angle) for angle in (0, 90, 180, 270)))
SHELLS = 6


def point_panoramas(points: Tensor, size: int = 32) -> Tensor:
    """Panoramas of points (n, p, 3) about x, y and z, on the grid of `panoramas`: (n, 3, 8, size, size).

    A cell has the distance of its farthest point from the axis, one less that of its nearest, and the
    number of its points, per thousand, in each of six shells around the axis. The shape's radius counts as 1.
    """
    along = (points - points.mean(1, keepdim=True)).mT.contiguous()  # (n, 3 axes, p)
    along = along / along.square().sum(1, keepdim=True).amax(2, keepdim=True).sqrt().clamp(min=1e-9)
    a, b = along.roll(-1, 1), along.roll(-2, 1)
    distance, angle = torch.hypot(a, b), torch.atan2(b, a) / (2 * torch.pi)
    top, bottom = along.amax(2, keepdim=True), along.amin(2, keepdim=True)
    row = _step((top - along) / (top - bottom).clamp(min=0.05), size)  # a sheet's roughness is not magnified
    shell = _step(distance / distance.amax(2, keepdim=True).clamp(min=1e-9), SHELLS)
    # A cell's channels lie side by side in memory, where convolutions read them fastest.
    cell = (row * size + _step(angle % 1, size)) * (2 + SHELLS)
    images = points.new_zeros(len(points), 3, size * size * (2 + SHELLS))
    images.scatter_reduce_(2, cell, distance, "amax").scatter_reduce_(2, cell + 1, 1 - distance, "amax")
    images.scatter_add_(2, cell + 2 + shell, torch.full_like(distance, 1000 / points.shape[1]))
    return images.view(-1, 3, size, size, 2 + SHELLS).permute(0, 1, 4, 2, 3).log1p()


def _step(share: Tensor, steps: int) -> Tensor:
    return (share * steps).long().clamp(max=steps - 1)


def shaken(
    points: Tensor, labels: Tensor, classes: int, tipped: float = 0.33, stretch: float = 0.15, sparse: float = 0.2
) -> tuple[Tensor, Tensor]:
    """A training batch: each shape stretched, mirrored and facing any of four ways.

    A share `tipped` of the shapes is also knocked over, most by quarter turns and some by any angle.
    Those get their class's second label, `label + classes`. A share `sparse` keep just one of their draws.
    """
    count = len(points)
    scales = 1 + stretch * (2 * torch.rand(count, 1, 3) - 1)
    scales[:, 0, 0] *= 2 * torch.randint(2, (count,)) - 1
    upright = HEADINGS[torch.randint(4, (count,))] * scales
    askew = torch.linalg.qr(torch.randn(count, 3, 3)).Q
    tips = torch.where(torch.rand(count, 1, 1) < 0.15, askew, TIPS[torch.randint(1, 6, (count,))])
    fallen = torch.rand(count) < tipped
    poses = torch.where(fallen[:, None, None], HEADINGS[torch.randint(4, (count,))] @ tips @ upright, upright)
    one = points[:, int(torch.randint(points.shape[1], ())), None]
    return torch.where(torch.rand(count, 1, 1, 1) < sparse, one, points) @ poses.mT[:, None], labels + classes * fallen


class Compact(nn.Module):
    """Draws of points (n, draws, p, 3) to class scores (n, classes).

    The three panoramas pass through the same five convolutions and are then joined end to end. The head has
    two scores for each class: standing upright, and knocked over. `calibrate` fills in the four buffers.
    """

    draws: Tensor  # how many draws a pass takes: no more than differed in the training shapes
    temperature: Tensor
    prototypes: Tensor
    familiar: Tensor

    def __init__(self, classes: int, size: int = 32, width: int = 32, features: int = 192) -> None:
        super().__init__()
        check_grid(size=size, width=width, features=features)
        if size % 8:
            raise ValueError(f"size must be a multiple of 8, not {size}")
        self.classes, self.size = classes, size
        self.convolutions, inputs = nn.Sequential(), 2 + SHELLS
        for times, kernel, stride in ((1, 4, 2), (2, 3, 2), (2, 3, 1), (4, 3, 2), (4, 3, 1)):
            convolution = nn.Conv2d(inputs, inputs := times * width, kernel, stride, padding=1, bias=False)
            self.convolutions.extend([convolution, nn.BatchNorm2d(inputs), nn.ReLU(inplace=True)])
        joined = 3 * inputs * (size // 8) ** 2
        self.dense = nn.Sequential(nn.Linear(joined, features, bias=False), nn.BatchNorm1d(features), nn.ReLU())
        self.dropout, self.head = nn.Dropout(0.2), nn.Linear(features, 2 * classes)
        self.register_buffer("draws", torch.tensor(1))
        self.register_buffer("temperature", torch.ones(()))
        self.register_buffer("prototypes", torch.zeros(classes, features))
        self.register_buffer("familiar", torch.zeros(()))
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def look(self, points: Tensor) -> tuple[Tensor, Tensor]:
        """One pass over points (n, p, 3): the scores (n, 2 * classes) and the features."""
        maps = self.convolutions(point_panoramas(points, self.size).flatten(0, 1))  # (n * 3, 128, 4, 4)
        features = self.dense(maps.permute(0, 2, 3, 1).reshape(len(points), -1))
        return self.head(self.dropout(features)), features

    def forward(self, points: Tensor) -> Tensor:
        scores = self.look(points.flatten(1, 2))[0]
        return scores if self.training else scores[:, : self.classes]

    def describe(self, points: Tensor) -> dict[str, Tensor]:
        """The scores, probabilities and features of shapes that are known to stand upright."""
        found = self.vote(points, TIPS[:1].to(points).expand(len(points), 1, 3, 3))
        return {"scores": found["scores"], "probabilities": found["scores"].softmax(1), "features": found["features"]}

    def vote(self, points: Tensor, poses: Tensor) -> dict[str, Tensor]:
        """Try each shape in its `poses` (n, k, 3, 3), and let each pose vote as strongly as it looks upright.

        A pose that looks promising is seen from all four headings, and a pose of zeros is left out.
        The result has the class `scores`, unit `features`, their `familiarity`, and each pose's `share` of the vote.
        """
        votes = points.new_zeros(*poses.shape[:2], self.classes)
        features = points.new_zeros(*poses.shape[:2], self.head.in_features)
        tried = poses.flatten(2).any(2)
        for k, heading in enumerate(HEADINGS.to(points)):
            chosen = points.roll(k, 1)[:, : int(self.draws)].flatten(1, 2)
            for shape, pose in (pairs.T for pairs in tried.nonzero().split(32)):
                scores, seen = self.look(chosen[shape] @ (heading @ poses[shape, pose]).mT)
                upright = scores.softmax(1)[:, : self.classes] + 1e-12
                votes[shape, pose] += upright
                features[shape, pose] += upright.sum(1, keepdim=True) * seen
            weights = votes.sum(2, keepdim=True)
            weights /= weights.amax(1, keepdim=True)
            tried &= weights[:, :, 0] >= 0.3
        # Five poses are wrong for each that is right, so a weak vote is made weaker still.
        votes, features = votes * weights**2, normalize((features * weights**2).sum(1), eps=1e-30)
        return {
            "scores": normalize(votes.sum(1), p=1).log() / self.temperature,
            "features": features,
            "familiarity": (features @ self.prototypes.T).amax(1),  # the cosine to the nearest class's mean
            "share": normalize(votes.sum(2), p=1),
        }
