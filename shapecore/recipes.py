"""The named experiments, as data."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from typing import Any

from shapecore.networks.cnn_svm import CnnSvm
from shapecore.networks.compact import Compact, shaken
from shapecore.networks.deeppano import DeepPano
from shapecore.networks.depthpano import DepthPano
from shapecore.projection.cloud import cloud_views
from shapecore.projection.panorama import panoramas
from shapecore.projection.surface import surface_points
from shapecore.schedule import OneCycle, Schedule
from shapecore.settings import settings_of
from shapecore.svm import polynomial_svm


@dataclass(frozen=True)
class Recipe:
    """Everything between a shape and its predicted class. `changes` lists what differs from the named recipe."""

    name: str
    images: partial
    network: partial
    schedule: Schedule
    svm: partial | None = None
    changes: Mapping[str, Any] = field(default_factory=dict)
    augment: partial | None = None

    def settings(self) -> dict[str, dict[str, Any]]:
        """Every setting, by part."""
        parts = {"images": settings_of(self.images), "network": settings_of(self.network)}
        optional = {name: settings_of(step) for name, step in (("svm", self.svm), ("augment", self.augment)) if step}
        return parts | {"schedule": asdict(self.schedule)} | optional

    def but(self, **changes: Any) -> "Recipe":
        """The same recipe with other settings, as in `recipe.but(epochs=3, depth="min")`."""
        recipe, parts = (
            self,
            {key: part for part, keys in self.settings().items() for key in keys if key != "function"},
        )
        for key, value in changes.items():
            if key not in parts:
                raise ValueError(f"{self.name} has no setting {key!r}; it has {', '.join(parts)}")
            old = getattr(recipe, parts[key])
            new: Any = replace(old, **{key: value}) if old is recipe.schedule else partial(old, **{key: value})
            recipe = replace(recipe, **{parts[key]: new})
        return replace(recipe, changes={**self.changes, **changes})


FINE_TUNING = Schedule(patience=3)
# Section 4.2's baseline rate and decay, with its cross-entropy, for networks that start from random weights.
FROM_SCRATCH = Schedule(loss="cross-entropy", rate=0.01, head_rate=None, weight_decay=5e-4, batch=32, patience=3)
# Section 4 gives Adam, its rate and the batch. 30 epochs is MATLAB's default. Steps this small would
# vanish in bfloat16.
HOANG = Schedule("adam", "cross-entropy", 1e-6, None, 0.9, 0.0, 16, 30, 30, patience=4, mixed_precision=False)
QUICK = OneCycle("adamw", "smoothed", 4e-3, None, weight_decay=0.05, batch=64, epochs=40)

RECIPES = {
    recipe.name: recipe
    for recipe in (
        Recipe("cnn-svm", partial(cloud_views), partial(CnnSvm), HOANG, partial(polynomial_svm)),
        Recipe("depthpano-alexnet", partial(panoramas), partial(DepthPano, weights="imagenet"), FINE_TUNING),
        Recipe("depthpano-alexnet-scratch", partial(panoramas), partial(DepthPano), FROM_SCRATCH),
        Recipe(
            "depthpano-resnet18",
            partial(panoramas),
            partial(DepthPano, backbone="resnet18.a1_in1k", weights="imagenet", positions=(3, 5)),  # the whole map
            FINE_TUNING,
        ),
        Recipe("deeppano", partial(panoramas, rows=64), partial(DeepPano), replace(FROM_SCRATCH, patience=2)),
        Recipe("compact", partial(surface_points), partial(Compact), QUICK, augment=partial(shaken)),
    )
}

# What the chapters train in a few seconds, with no download. It is not one of the papers' recipes.
SMALL_DEPTHPANO = Recipe(
    "depthpano-small",
    partial(panoramas, rows=24, columns=64),
    partial(DepthPano, backbone="resnet10t"),
    replace(FROM_SCRATCH, batch=16, epochs=6, stage_epochs=4, patience=None),
)


def recipe_named(name: str) -> Recipe:
    if name.lower() not in RECIPES:
        raise ValueError(f"there is no experiment {name!r}; the experiments are {', '.join(RECIPES)}")
    return RECIPES[name.lower()]
