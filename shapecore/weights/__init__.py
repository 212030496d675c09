"""The trained models that come with the library. README.md, beside this file, is their card."""

from os import PathLike
from pathlib import Path

FOLDER = Path(__file__).resolve().parent
SHIPPED = ("modelnet10", "modelnet40")


def weights_file(model: str | PathLike[str]) -> Path:
    """The file of a shipped model's name, of a path, or of a folder that holds just one model."""
    if isinstance(model, str) and model.lower() in SHIPPED:
        return FOLDER / f"{model.lower()}.safetensors"
    path = Path(model).expanduser()
    if not path.exists():
        raise ValueError(f"there is no model {str(model)!r}; give {' or '.join(SHIPPED)}, or a .safetensors file")
    if not path.is_dir():
        return path.with_suffix(".safetensors") if path.suffix == ".json" else path  # a record stands for its weights
    found = [each for each in sorted(path.rglob("*.safetensors")) if not each.name.startswith(".")]
    if len(found) != 1:
        raise ValueError(f"{path} holds {len(found)} models, not one" + "".join(f"\n  {each}" for each in found[:10]))
    return found[0]
