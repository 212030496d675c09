"""`compact` on your own shapes, as a scikit-learn classifier."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from joblib import Parallel, delayed
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted, column_or_1d

from shapecore.networks.compact import TIPS, Compact
from shapecore.networks.weights import load_weights, save_weights
from shapecore.projection.surface import squaring_turn, surface_points
from shapecore.reading import load
from shapecore.shape import Shape, ShapeError
from shapecore.weights import weights_file

Source = Shape | str | PathLike[str] | np.ndarray
SQUARE = np.cos(np.radians(5))  # a shape this close to the axes is not squared with them again


@dataclass(frozen=True)
class Verdict:
    """What a model makes of a shape.

    `label` is the likeliest class and `confidence` its probability. `unsure` says that the shape is unlike
    the model's classes. The rotation `turn` stands the shape upright: `shape.vertices @ turn.T`.
    """

    label: Any
    confidence: float
    unsure: bool
    probabilities: np.ndarray
    features: np.ndarray
    turn: np.ndarray


class ShapeClassifier(ClassifierMixin, TransformerMixin, BaseEstimator):
    """Names shapes in any units, place and pose. Each may be a `Shape`, a file's path, or points (n, 3).

    Set `upright` only if the shapes stand with z up and square with the axes, as ModelNet10's do. No other
    pose is then tried, which is quicker and a little more accurate. `epochs` and `random_state` are for
    `fit`; by default it trains as long as the `compact` recipe does.
    """

    def __init__(self, upright: bool = False, epochs: int | None = None, random_state: int | None = 0) -> None:
        self.upright, self.epochs, self.random_state = upright, epochs, random_state

    def fit(self, X: Iterable[Source], y: ArrayLike) -> Self:
        """Train from random weights. A few shapes of each class are held out to calibrate the confidence."""
        from shapecore.datasets import Dataset, Item, with_validation
        from shapecore.experiments import fit, prepare
        from shapecore.recipes import RECIPES

        recipe = RECIPES["compact"].but(**{} if self.epochs is None else {"epochs": self.epochs})
        sources, labels = [_opened(each, read=False) for each in _several(X)], column_or_1d(y)
        if len(sources) != len(labels) or len(classes := np.unique(labels)) < 2:
            raise ValueError(f"fit needs a label for each of its {len(sources)} shapes, and two classes or more")
        items = [Item(str(each), str(label), "train", each) for each, label in zip(sources, labels, strict=True)]
        data = prepare(Dataset("the shapes", with_validation(items)), recipe.images, False, ("train", "validation"))
        for name, cause in data.unreadable.items():
            raise ShapeError(f"{name}: {cause}")
        for split in data.splits.values():  # numbered in scikit-learn's order, in which 2 comes before 10
            split.labels[:] = np.searchsorted(classes, labels[split.rows])
        seed = np.random.default_rng().integers(2**31) if self.random_state is None else self.random_state
        network, _ = fit(recipe, len(classes), data.splits, int(seed), None, progress=False)
        return self._fitted(network, classes, {"name": recipe.name, "seed": int(seed), **recipe.settings()})

    def predict(self, X: Iterable[Source]) -> np.ndarray:
        """The likeliest class of each shape, (n,)."""
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def predict_proba(self, X: Iterable[Source]) -> np.ndarray:
        """Calibrated probabilities, (n, classes), in the order of `classes_`."""
        return np.array([each.probabilities for each in self.examine(X)]).reshape(-1, len(self.classes_))

    def transform(self, X: Iterable[Source]) -> np.ndarray:
        """Descriptors of length 1, (n, features), which are close together for look-alikes."""
        return np.array([each.features for each in self.examine(X)]).reshape(-1, self.network_.head.in_features)

    def examine(self, X: Iterable[Source]) -> list[Verdict]:
        """A `Verdict` on each shape. A bad file raises `ShapeError`."""
        verdicts = []
        for each in self.attempt(X):
            if isinstance(each, ShapeError):
                raise each
            verdicts.append(each)
        return verdicts

    def attempt(self, X: Iterable[Source]) -> Iterator[Verdict | ShapeError]:
        """Like `examine`, but one at a time, and with a bad file's error in place of its verdict."""
        check_is_fitted(self)
        sources = iter(_several(X))
        while chunk := list(islice(sources, 128)):
            inputs = Parallel(-1 if len(chunk) > 1 else 1, prefer="threads")(map(delayed(self._input), chunk))
            verdicts = self._verdicts([each for each in inputs if not isinstance(each, ShapeError)])
            yield from (each if isinstance(each, ShapeError) else next(verdicts) for each in inputs)

    def save(self, path: str | PathLike[str]) -> None:
        """Write a .safetensors file for `pretrained` and `shapecore classify --model`."""
        check_is_fitted(self)
        save_weights(self.network_, Path(path).expanduser(), recipe=self.recipe_, classes=self.classes_.tolist())

    def _fitted(self, network: Any, classes: ArrayLike, recipe: dict[str, Any]) -> Self:
        self.network_: Compact = network.cpu().eval()
        self.classes_, self.recipe_ = np.asarray(classes), recipe
        return self

    def _input(self, source: Source) -> tuple[np.ndarray, np.ndarray] | ShapeError:
        """The shape's points, and the poses to try: on each side as it is, and again when squared with the axes."""
        try:
            shape, poses = _opened(source), np.zeros((2, 6, 3, 3), np.float32)
            points = surface_points(shape, **_arguments(self.recipe_["images"]))
        except ShapeError as error:
            named = isinstance(source, str | PathLike) and not str(error).startswith(str(Path(source).expanduser()))
            return ShapeError(f"{source}: {error}") if named else error
        sides = 1 if self.upright else 6
        poses[0, :sides] = TIPS.numpy()[:sides]
        if not self.upright and np.abs(turn := squaring_turn(shape)).max(axis=1).min() < SQUARE:
            poses[1] = TIPS.numpy() @ turn
        return points, poses.reshape(12, 3, 3)

    def _verdicts(self, inputs: list[tuple[np.ndarray, np.ndarray]]) -> Iterator[Verdict]:
        points, poses = (np.array(each) for each in zip(*inputs, strict=True))
        with torch.no_grad():
            found = self.network_.vote(torch.from_numpy(points), torch.from_numpy(poses))
        # The softmax has to choose among the classes, so an unfamiliar shape's answer is faded toward a guess.
        likeness = (found["familiarity"] / self.network_.familiar.clamp(min=1e-6)).clamp(0.1, 1).double()[:, None]
        chances = likeness**8 * found["scores"].double().softmax(1) + (1 - likeness**8) / len(self.classes_)
        for k, row in enumerate(chances.numpy()):
            features, turn = found["features"][k].numpy(), poses[k, found["share"][k].argmax()]
            label = self.classes_.tolist()[row.argmax()]
            yield Verdict(label, float(row.max()), bool(likeness[k] < 1), row, features, turn)


def pretrained(model: str | PathLike[str] = "modelnet10", upright: bool = False) -> ShapeClassifier:
    """A trained `ShapeClassifier`: "modelnet10", "modelnet40", or weights that `reproduce compact` wrote."""
    state, about = load_weights(path := weights_file(model))
    if (name := about.get("recipe", {}).get("name", "another network")) != "compact":
        raise ValueError(f"{path} holds {name}, and only a model from `shapecore reproduce compact` can classify files")
    with torch.device("meta"):  # no memory and no random numbers are spent on weights that are about to be replaced
        network = Compact(len(about["classes"]), **_arguments(about["recipe"]["network"]))
    network.load_state_dict(state, assign=True)
    network.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    return ShapeClassifier(upright)._fitted(network, about["classes"], about["recipe"])


def _arguments(settings: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in settings.items() if name != "function"}


def _several(sources: Any) -> Iterable[Source]:
    """One shape is taken for a list of one."""
    points = isinstance(sources, np.ndarray) and sources.ndim == 2
    return [sources] if points or isinstance(sources, Shape | str | PathLike) else sources


def _opened(source: Source, read: bool = True) -> Any:
    if isinstance(source, str | PathLike):
        return load(source) if read else Path(source).expanduser()
    return source if isinstance(source, Shape) else Shape(source)
