"""A step of a recipe is a `functools.partial`: a plain function or class, and its settings."""

import inspect
from collections.abc import Callable
from functools import partial
from typing import Any


def settings_of(step: Callable[..., Any]) -> dict[str, Any]:
    """The step's name and every setting that it will run with, defaults included."""
    parameters = inspect.signature(step).parameters.values()
    settings = {each.name: each.default for each in parameters if each.default is not each.empty}
    return {"function": partial(step).func.__name__, **settings}
