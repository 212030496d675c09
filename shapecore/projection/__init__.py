"""Shape to images."""

MAX_GRID = 4096


def check_grid(**sides: int) -> None:
    """Refuse a side of an image that is not a whole number from 1 to `MAX_GRID`."""
    for name, side in sides.items():
        if side not in range(1, MAX_GRID + 1) or isinstance(side, float):
            raise ValueError(f"{name} must be a whole number from 1 to {MAX_GRID}, not {side!r}")


def check_choice(name: str, value: str, choices: tuple[str, ...]) -> None:
    """Refuse a setting that is not one of its `choices`."""
    if value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(choices)}, not {value!r}")
