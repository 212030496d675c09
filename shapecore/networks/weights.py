"""Weights on disk: safetensors, which hold no code, with a description in JSON."""

import json
from os import PathLike
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from shapecore.files import replacing

FORMAT = 1


def save_weights(network: nn.Module, path: Path, **about: Any) -> None:
    tensors = {name: value.cpu().contiguous() for name, value in network.state_dict().items()}
    try:
        with replacing(path) as temporary:
            save_file(tensors, temporary, {"shapecore": json.dumps({"format": FORMAT, **about})})
    except SafetensorError as error:
        raise OSError(f"{path} could not be written ({error})") from None


def load_weights(path: str | PathLike[str]) -> tuple[dict[str, Tensor], dict[str, Any]]:
    """The state dictionary, and the description that was saved with it."""
    try:
        with safe_open(path, "pt") as file:
            about = json.loads((file.metadata() or {}).get("shapecore", "{}"))
    except SafetensorError as error:
        raise ValueError(f"{path} is not a whole safetensors file ({error})") from None
    if about.get("format") != FORMAT:
        raise ValueError(f"{path} was not written by shapecore, or was written by a newer one")
    return load_file(path), about
