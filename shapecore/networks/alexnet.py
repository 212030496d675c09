"""AlexNet as Yin uses it (section 4.1), and torchvision's narrower one with its ImageNet weights."""

from collections import OrderedDict

import torch
from torch import Tensor, nn


def alexnet(classes: int, channels: int = 3) -> nn.Sequential:
    """Krizhevsky's network for 227 x 227 images, with random weights and no local response normalization."""

    def block(*sizes: int, pool: bool, **settings: int) -> nn.Sequential:
        convolution = nn.Conv2d(*sizes, **settings)  # type: ignore[arg-type]
        return nn.Sequential(convolution, nn.ReLU(inplace=True), *([nn.MaxPool2d(3, 2)] if pool else []))

    network = _named(
        block(channels, 96, 11, stride=4, pool=True),  # 27 x 27
        block(96, 256, 5, padding=2, groups=2, pool=True),  # 13 x 13
        block(256, 384, 3, padding=1, pool=False),
        block(384, 384, 3, padding=1, groups=2, pool=False),
        block(384, 256, 3, padding=1, groups=2, pool=True),  # 6 x 6
        nn.Sequential(nn.Flatten(), nn.Linear(256 * 6 * 6, 4096), nn.ReLU()),
        nn.Sequential(nn.Dropout(0.5), nn.Linear(4096, 4096), nn.ReLU()),
        nn.Linear(4096, classes),
    )
    for layer in network.modules():
        if isinstance(layer, nn.Conv2d | nn.Linear):
            nn.init.kaiming_uniform_(layer.weight, a=1)  # variance 1 / inputs
            nn.init.zeros_(layer.get_parameter("bias"))
    return network


def imagenet_alexnet() -> nn.Sequential:
    """torchvision's AlexNet (64, 192, 384, 256, 256 filters) and its weights, under the paper's layer names."""
    import torchvision

    source = torchvision.models.alexnet(weights="IMAGENET1K_V1")
    maps, dense = source.features, source.classifier
    blocks = maps[0:3], maps[3:6], maps[6:8], maps[8:10], maps[10:13]
    return _named(*blocks, nn.Sequential(nn.Flatten(), *dense[1:3]), dense[3:6], dense[6])


def crop(pictures: Tensor, at_random: bool) -> Tensor:
    """227 x 227 from each 256 x 256 picture: a random block for training, and otherwise the middle one."""
    corners = torch.randint(30, (len(pictures), 2)).tolist() if at_random else [(14, 14)] * len(pictures)
    return torch.stack([each[:, y : y + 227, x : x + 227] for each, (y, x) in zip(pictures, corners, strict=True)])


def _named(*layers: nn.Module) -> nn.Sequential:
    names = ("conv1", "conv2", "conv3", "conv4", "conv5", "fc6", "fc7", "drop7", "fc8")
    return nn.Sequential(OrderedDict(zip(names, (*layers[:-1], nn.Dropout(0.5), layers[-1]), strict=True)))
