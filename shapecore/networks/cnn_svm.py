"""The feature network of CNN-SVM (Hoang, section 3.3)."""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn.functional import conv2d, pad, relu

from shapecore.networks.dense import relu_dense


class CnnSvm(nn.Module):
    """Four 2 x 2 convolutions, batch norm, ReLU and 128 dense features, with a softmax head for training.

    `mean` is the mean training image, (12, size, size). It is taken from each input if `centre` is set,
    as MATLAB's input layer does. `head_relu` puts a ReLU between the features and the head.
    """

    mean: Tensor

    def __init__(
        self,
        classes: int,
        mean: Tensor,
        filters: tuple[int, ...] = (8, 32, 128, 512),
        features: int = 128,
        centre: bool = True,
        head_relu: bool = False,
    ) -> None:
        super().__init__()
        self.register_buffer("mean", mean.clone() if centre else torch.zeros_like(mean))
        self.convolutions = nn.ModuleList(nn.Conv2d(a, b, 2, padding=1) for a, b in pairwise((len(mean), *filters)))
        self.norm = nn.BatchNorm2d(filters[-1])
        # The dense layer is kept as one matrix for each pixel, so the map needs no reordering in memory.
        pixels = (mean.shape[-1] + len(filters)) ** 2
        self.dense = nn.Parameter(torch.empty(pixels, filters[-1], features))
        self.dense_bias = nn.Parameter(torch.zeros(features))
        self.head = nn.Linear(features, classes)
        self.head_relu = head_relu
        # Glorot's initialization and zero biases, which are MATLAB's defaults.
        nn.init.xavier_uniform_(self.dense.data.view(-1, features))
        for layer in (*self.convolutions, self.head):
            nn.init.xavier_uniform_(layer.get_parameter("weight"))
            nn.init.zeros_(layer.get_parameter("bias"))

    def layer_by_layer(self, images: Tensor) -> Tensor:
        """The features (n, 128) as the paper words them. `features` is the same function, but faster."""
        maps = images - self.mean  # (n, 12, 32, 32)
        for convolution in self.convolutions:
            maps = convolution(maps)  # 33, 34, 35, then 36 wide
        flat = relu(self.norm(maps)).permute(0, 2, 3, 1).flatten(1)  # (n, 36 * 36 * 512)
        return flat @ self.dense.flatten(0, 1) + self.dense_bias

    def features(self, images: Tensor) -> Tensor:
        """The features (n, 128), with every convolution after the first folded into one."""
        first, *rest = self.convolutions
        maps = first(images - self.mean).contiguous(memory_format=torch.channels_last)  # (n, 8, 33, 33)
        kernel, offset = fold(rest, maps.shape[1:])
        # A convolution of 8 channels is slow, so each pixel's 4 x 4 patch becomes 128 channels for a 1 x 1 kernel.
        side = kernel.shape[-1]
        patches = pad(maps, [side - 1] * 4).permute(0, 2, 3, 1).unfold(1, side, 1).unfold(2, side, 1).flatten(3)
        maps = conv2d(patches.permute(0, 3, 1, 2), kernel.flatten(1)[:, :, None, None])
        # Added in the order of memory, (n, 36, 36, 512), in which the offset's gradient is far quicker to sum.
        maps = maps.permute(0, 2, 3, 1) + offset.permute(0, 2, 3, 1)
        pixels = self.norm(maps.permute(0, 3, 1, 2)).permute(0, 2, 3, 1).flatten(1, 2)  # (n, 36 * 36, 512)
        return relu_dense(pixels, self.dense) + self.dense_bias

    def forward(self, images: Tensor) -> Tensor:
        return self.describe(images)["scores"]

    def describe(self, images: Tensor) -> dict[str, Tensor]:
        """The class scores, and the features that the SVM takes."""
        features = self.features(images)
        return {"scores": self.head(relu(features) if self.head_relu else features), "features": features}


def fold(layers: list[nn.Module], size: torch.Size) -> tuple[Tensor, Tensor]:
    """One kernel and one fixed map that do what a chain of padded 2 x 2 convolutions does to inputs of `size`.

    With no activation between them the layers make one linear map. Its kernel is their response to a
    single bright pixel, and its offset is their response to a black image.
    """
    weights = [layer.get_parameter("weight") for layer in layers]
    response = torch.eye(size[0]).to(weights[0])[:, :, None, None]  # one bright pixel in each channel
    offset = weights[0].new_zeros(1, *size).contiguous(memory_format=torch.channels_last)
    for layer, weight in zip(layers, weights, strict=True):
        response, offset = conv2d(response, weight, padding=1), layer(offset)
    return response.transpose(0, 1).flip(2, 3), offset  # (512, 8, 4, 4) and (1, 512, 36, 36)
