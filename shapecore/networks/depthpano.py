"""3V-DepthPano's network (Yin, section 4): three branches with shared weights, joined by blend pooling."""

from contextlib import ExitStack
from functools import partial, reduce

import torch
from torch import Tensor, nn
from torch.nn.functional import interpolate

from shapecore.networks.alexnet import alexnet, crop, imagenet_alexnet
from shapecore.networks.weights import load_weights
from shapecore.projection import check_grid


class WeightsError(OSError):
    """Pretrained weights cannot be had."""


def blend_pool(maps: Tensor, views: int = 3) -> Tensor:
    """The element-wise maximum over each shape's views: (n * views, ...) to (n, ...)."""
    return reduce(torch.maximum, maps.unflatten(0, (-1, views)).unbind(1))


class DepthPano(nn.Module):
    """Panoramas (n, views, rows, columns) to class scores (n, classes).

    `backbone` is "alexnet" or the name of a timm model. `weights` is "imagenet", None for random ones,
    or a file that `shapecore pretrain` wrote. The views are blended after the layer `blend_after`: by
    default AlexNet's "conv5" or a timm model's last stage. `classes=None` keeps the pretrained head.

    AlexNet's dense layers see where each feature lies, but a ResNet averages its last map first.
    `positions` gives a ResNet's head that many rows and columns of the map instead.
    """

    def __init__(
        self,
        classes: int | None,
        backbone: str = "alexnet",
        weights: str | None = None,
        blend_after: str | None = None,
        positions: tuple[int, int] | None = None,
    ) -> None:
        super().__init__()
        self.is_alexnet = backbone == "alexnet"
        # Pretrained filters expect colour, so they get each panorama three times.
        self.channels = 3 if weights else 1
        self.backbone = _backbone(backbone, weights, self.channels)
        layers = dict(self.backbone.named_modules())
        if self.is_alexnet:
            last_map, self.taps = "conv5", {"fc6": "fc6", "fc7": "fc7", "fc8": "fc8"}
        else:  # the layers that stand where AlexNet's do: the last two stages, averaged, and the scores
            before, last_map = (stage["module"] for stage in self.backbone.feature_info[-2:])  # type: ignore[index]
            head = next(name for name, layer in layers.items() if layer is self.backbone.get_classifier())  # type: ignore[operator]
            self.taps = {"fc6": before, "fc7": last_map, "fc8": head}
        self.blend_after = blend_after or last_map
        if self.blend_after not in layers:
            names = ", ".join(name for name, _ in self.backbone.named_children())
            raise ValueError(f"{backbone} has no layer {blend_after!r} to blend after; it has {names}")
        if positions:
            self._keep_positions(positions)
        if classes:  # section 4.3: a new fc8, drawn from a Gaussian
            fc8 = nn.Linear(self.head.in_features, classes)
            nn.init.normal_(fc8.weight, std=0.01)
            nn.init.zeros_(fc8.bias)
            self.backbone.set_submodule(self.taps["fc8"], fc8)
        self.backbone.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    @property
    def head(self) -> nn.Linear:
        return self.backbone.get_submodule(self.taps["fc8"])  # type: ignore[return-value]

    def _keep_positions(self, positions: tuple[int, int]) -> None:
        """Widen the head to a grid of positions. Its weights are shared out, so that it still averages them."""
        if self.taps["fc8"] != "fc" or not isinstance(positions, list | tuple) or len(positions) != 2:
            raise ValueError("positions must be [rows, columns] for a ResNet, and none for any other backbone")
        check_grid(rows=positions[0], columns=positions[1])
        self.backbone.global_pool = nn.Sequential(nn.AdaptiveAvgPool2d(positions), nn.Flatten())
        cells = positions[0] * positions[1]
        self.head.weight = nn.Parameter(self.head.weight.detach().repeat_interleave(cells, dim=1) / cells)
        self.head.in_features *= cells

    def forward(self, panoramas: Tensor) -> Tensor:
        # The three branches are one backbone: the views pass through it as one batch, three times as
        # long, until a hook on the chosen layer blends them.
        views = panoramas.shape[1]
        layer = self.backbone.get_submodule(self.blend_after)
        with layer.register_forward_hook(lambda _layer, _inputs, maps: blend_pool(maps, views)):
            return self.backbone(self.as_pictures(panoramas))

    def as_pictures(self, panoramas: Tensor) -> Tensor:
        """(n, views, rows, columns) as one batch of pictures. AlexNet's are resized and cropped (section 4.3)."""
        pictures = panoramas.flatten(0, 1)[:, None]
        if self.is_alexnet:
            pictures = crop(interpolate(pictures, (256, 256), mode="bilinear"), at_random=self.training)
        return pictures.expand(-1, self.channels, -1, -1).contiguous(memory_format=torch.channels_last)

    def describe(self, panoramas: Tensor) -> dict[str, Tensor]:
        """The scores; fc6, fc7 and fc8 of each panorama alone, (n, views, d); and the blended shape's fc7."""
        found: dict[str, Tensor] = {}

        def keep(name: str, _layer: nn.Module, _inputs: object, output: Tensor) -> None:
            found[name] = output.mean((2, 3)) if output.ndim == 4 else output.clone()

        with ExitStack() as hooks:
            for name, layer in self.taps.items():
                hooks.enter_context(self.backbone.get_submodule(layer).register_forward_hook(partial(keep, name)))
            self.backbone(self.as_pictures(panoramas))
        alone = {name: output.unflatten(0, panoramas.shape[:2]) for name, output in found.items()}
        with self.head.register_forward_hook(lambda layer, inputs, _: keep("pooled", layer, None, inputs[0])):
            scores = self(panoramas)
        return {"scores": scores, **alone, "pooled": found["pooled"]}


def _backbone(name: str, weights: str | None, channels: int) -> nn.Module:
    try:
        if name != "alexnet":
            import timm

            if weights not in (None, "imagenet"):
                raise ValueError("only AlexNet takes its weights from a file")
            return timm.create_model(name, pretrained=bool(weights), in_chans=channels)
        if weights == "imagenet":
            return imagenet_alexnet()
        if not weights:
            return alexnet(1000, channels)
        state, about = load_weights(weights)
        network = alexnet(len(about["classes"]), channels)
        network.load_state_dict(state)
        return network
    except Exception as error:  # the hubs' clients have many kinds
        if not weights:
            raise
        raise WeightsError(f"the {weights} weights of {name} could not be loaded: {error}") from error
