"""The papers' open questions, as data. The first variant of each is the one that the others are compared with."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial, reduce
from typing import Any

import numpy as np

from shapecore import Shape, cloud_views, panoramas
from shapecore.projection.panorama import standardized
from shapecore.projection.surface import surface_points
from shapecore.shape import rodrigues
from shapecore.studies.changes import aligned, headed, points_of, scanned, shuffled, tumbled
from shapecore.studies.models import pixel_svm, small_network
from shapecore.studies.narrow import RATE, narrow_cnn_svm


@dataclass(frozen=True)
class Variant:
    """A model, the images that it learns from, and those that it is `tested` on if they are others."""

    images: Callable[[Shape], np.ndarray]
    model: Callable[..., np.ndarray] = pixel_svm
    tested: Callable[[Shape], np.ndarray] | None = None


def chain(*steps: Callable[[Any], Any]) -> Callable[[Shape], Any]:
    return lambda shape: reduce(lambda value, step: step(value), steps, shape)


def twelve_views(shape: Shape, size: int = 24) -> np.ndarray:
    """Depth pictures from MVCNN's cameras, 30 degrees apart and 30 above the ground: (12, size, size)."""
    points, views = surface_points(shape, 2048)[:2].reshape(-1, 3).T, np.zeros((12, size * size), np.float32)
    for k, view in enumerate(views):
        right, away, up = rodrigues((1, 0, 0), 30) @ rodrigues((0, 0, 1), 30 * k) @ points
        row, column = (size * (0.5 + 0.499 * np.array([-up, right]))).astype(int)
        np.maximum.at(view, row * size + column, (2 - away).astype(np.float32))
    return standardized(views.reshape(12, size, size))


def _six(shape: Shape) -> np.ndarray:
    return np.concatenate([MEDIUM(shape), MEDIUM(shape.rotated((1, 1, 1), 60))])


def _network(**settings: Any) -> Variant:
    return Variant(SMALL, partial(small_network, **settings))


def _narrow(**settings: Any) -> Variant:
    return Variant(cloud_views, partial(narrow_cnn_svm, **settings))


MEDIUM, SMALL = partial(panoramas, rows=32, columns=64), partial(panoramas, rows=16, columns=32)
TUMBLED, SCANNED = chain(tumbled, MEDIUM), chain(scanned, cloud_views)
SAMPLED, BY_AREA = chain(points_of, cloud_views), chain(partial(points_of, count=16384), cloud_views)
PANORAMAS, CLOUDS, NETWORK = Variant(MEDIUM), Variant(cloud_views), _network()
GRIDS = ((4, 8), (8, 16), (16, 32), (65, 160))

QUESTIONS: dict[str, dict[str, Variant]] = {
    "depth": {"max": PANORAMAS} | {rule: Variant(partial(MEDIUM, depth=rule)) for rule in ("min", "mean")},
    "grid": {"32 × 64": PANORAMAS} | {f"{r} × {c}": Variant(partial(panoramas, rows=r, columns=c)) for r, c in GRIDS},
    "panoramas": {
        "three": PANORAMAS,
        "one, about z": Variant(chain(MEDIUM, lambda images: images[2:])),
        "two, about y and z": Variant(chain(MEDIUM, lambda images: images[1:])),
        "six": Variant(_six),
    },
    "views": {"3 panoramas": NETWORK, "12 views": Variant(twelve_views, small_network)},
    "blending": {
        "after conv3": NETWORK,
        "after conv1": _network(blend_after=1),
        "after conv2": _network(blend_after=2),
        "after the dense layer": _network(blend_after=4),
        "concatenation": _network(blend_after=None),
    },
    "loss": {"cross-entropy": NETWORK, "square": _network(loss="square")},
    "turning": {
        "upright": PANORAMAS,
        "any heading, in tests only": Variant(MEDIUM, tested=chain(headed, MEDIUM)),
        "any pose, in tests only": Variant(MEDIUM, tested=TUMBLED),
        "any pose": Variant(TUMBLED),
        "aligned by components": Variant(chain(tumbled, aligned, MEDIUM)),
        "aligned by normals": Variant(chain(tumbled, partial(aligned, by_normals=True), MEDIUM)),
    },
    "interpolation": {
        "interpolated": CLOUDS,
        "bare vertices": Variant(partial(cloud_views, between=0)),
        "16,384 points by area": Variant(BY_AREA),
        "shuffled": Variant(SHUFFLED := chain(shuffled, cloud_views)),
        "shuffled, in tests only": Variant(cloud_views, tested=SHUFFLED),
    },
    "training": {
        "our reading": _narrow(),
        "convolutions left random": _narrow(frozen=True),
        "ReLU before the head": _narrow(head_relu=True),
        "mean image left in": _narrow(centre=False),
        "faster, longer, with decay": _narrow(rate=10 * RATE, epochs=30, weight_decay=1e-4),
        "16,384 points by area": Variant(BY_AREA, narrow_cnn_svm),
    },
    "classifier": {"softmax": NETWORK, "SVM": _network(svm=True)},
    "oversampling": {"as they come": _network(rare="kept"), "oversampled": _network(rare="oversampled")},
    "points": {
        "panoramas of meshes": PANORAMAS,
        "panoramas of 1,024 points": Variant(chain(points_of, MEDIUM)),
        "panoramas of 128 points": Variant(chain(partial(points_of, count=128), MEDIUM)),
    },
    "scans": {
        "meshes": CLOUDS,
        "1,024 points": Variant(SAMPLED),
        "128 points": Variant(chain(partial(points_of, count=128), cloud_views)),
        "1,024 points, 3% noise": Variant(chain(partial(points_of, noise=0.03), cloud_views)),
        "one-sided scans": Variant(SCANNED),
        "scans, in tests only": Variant(cloud_views, tested=SCANNED),
    },
}
