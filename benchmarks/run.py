"""Time shapecore beside the strongest alternatives on ModelNet10, check that they agree, and write the table."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
import trimesh
from embreex import mesh_construction, rtcore_scene
from scipy.spatial.distance import cdist
from sklearn.metrics import average_precision_score

from shapecore import Shape, cloud_views, load, panoramas
from shapecore.datasets import open_dataset
from shapecore.networks.cnn_svm import CnnSvm
from shapecore.projection.literal import draw_points, interpolate
from shapecore.records import provenance
from shapecore.retrieval import score_retrieval

TABLE = Path(__file__).resolve().parents[1] / "book" / "reference" / "speed-table.md"
ROWS, COLUMNS = 65, 160


def embree_panoramas(mesh: trimesh.Trimesh) -> np.ndarray:
    """Rays from outside toward the axis, so that the first hit is the farthest from it."""
    centre, (low, high) = mesh.centroid, mesh.bounds
    size = (high - low).max()
    scene = rtcore_scene.EmbreeScene()
    mesh_construction.TriangleMesh(scene, ((mesh.vertices - centre) / size).astype("f"), mesh.faces.astype("i"))
    angles = 2 * np.pi * (np.arange(COLUMNS) + 0.5) / COLUMNS
    origins, directions = np.empty((2, 3, ROWS, COLUMNS, 3), np.float32)
    for axis in range(3):
        outward = np.roll([0 * angles, np.cos(angles), np.sin(angles)], axis, axis=0).T
        heights = high[axis] - centre[axis] - (np.arange(ROWS) + 0.5) * (high[axis] - low[axis]) / ROWS
        origins[axis], directions[axis] = 2 * outward, -outward
        origins[axis, :, :, axis] = heights[:, None] / size
    distances = scene.run(origins.reshape(-1, 3), directions.reshape(-1, 3), query="DISTANCE")
    return np.maximum(2 - distances, 0).reshape(3, ROWS, COLUMNS) * size


def scipy_map(features: np.ndarray, labels: np.ndarray) -> float:
    n, views, _ = features.shape
    flat = features.reshape(n * views, -1)
    pairs = cdist(flat, flat).reshape(n, views, n, views)
    distances = (pairs.min(3).mean(1) + pairs.min(1).mean(2)) / 2
    others = ~np.eye(n, dtype=bool)
    return np.mean([average_precision_score((labels == labels[k])[o], -distances[k, o]) for k, o in enumerate(others)])


def training_step(folded: bool) -> Callable[[torch.Tensor], np.ndarray]:
    """One Adam step. The alternative is the usual way to write the network: stock layers and stock Adam."""
    torch.manual_seed(0)
    ours = CnnSvm(10, torch.zeros(12, 32, 32))
    network: torch.nn.Module = ours
    if not folded:
        dense = torch.nn.Linear(512 * 36 * 36, 128)
        dense.weight.data, dense.bias.data = ours.dense.data.permute(2, 1, 0).flatten(1), ours.dense_bias.data
        network = torch.nn.Sequential(
            *ours.convolutions, ours.norm, torch.nn.ReLU(), torch.nn.Flatten(), dense, ours.head
        )
    optimizer = torch.optim.Adam(network.parameters(), 1e-6, fused=folded or None)

    def step(images: torch.Tensor) -> np.ndarray:
        optimizer.zero_grad()
        loss = torch.nn.functional.cross_entropy(network(images), torch.arange(16) % 10)
        loss.backward()
        optimizer.step()
        return loss.detach().numpy()

    return step


def race(work: str, beside: str, inputs: Sequence[Any], ours: Callable[..., Any], theirs: Callable[..., Any]) -> str:
    """One row of the table. The two take turns on each input, after one call each to warm up."""
    ours(inputs[0]), theirs(inputs[0])
    seconds, agreement = np.zeros(2), []
    for each in inputs:
        results = []
        for k, function in enumerate((ours, theirs)):
            started = time.perf_counter()
            results.append(function(each))
            seconds[k] += time.perf_counter() - started
        agreement.append(np.mean(np.abs(results[0] - results[1]) <= 1e-3 * np.abs(results[1]).max()))
    if np.mean(agreement) < 0.99:
        raise AssertionError(f"{work}: only {np.mean(agreement):.2%} of the outputs agree")
    times = " | ".join(f"{1000 * each / len(inputs):,.1f}" for each in seconds)
    row = f"| {work} | {beside} | {times} | **{seconds[1] / seconds[0]:.1f}** | {np.mean(agreement):.2%} |"
    print(row, flush=True)
    return row


def main() -> None:
    files = [item.source for item in open_dataset("modelnet10").items[7::16] if isinstance(item.source, Path)]
    shapes = [load(file) for file in files]
    random = np.random.default_rng(0)
    labels = np.arange(2468) % 40
    features = (random.normal(size=(2468, 3, 512)) + 0.3 * random.normal(size=(40, 3, 512))[labels]).astype("f")
    batches = [torch.from_numpy(np.array([cloud_views(each) for each in shapes[k::16][:16]])) for k in range(8)]

    def raw(shape: Shape) -> np.ndarray:
        return panoramas(shape, standardize=False)

    rows = [
        race(
            f"OFF file to three panoramas, {len(files)} meshes",
            "trimesh's reader, then Embree",
            files,
            lambda file: raw(load(file)),
            lambda file: embree_panoramas(trimesh.load_mesh(file, process=False)),
        ),
        race(
            "The projection alone",
            "Embree, with its scene build",
            shapes,
            raw,
            lambda shape: embree_panoramas(trimesh.Trimesh(shape.vertices, shape.faces, process=False)),
        ),
        race(
            f"Mesh to CNN-SVM's input, {len(shapes[::12])} meshes",
            "every point, in NumPy",
            shapes[::12],
            cloud_views,
            lambda shape: draw_points(interpolate(shape)),
        ),
        race(
            "One CNN-SVM training step", "layer by layer in PyTorch", batches, training_step(True), training_step(False)
        ),
        race(
            "Set distances and mAP, 2,468 × 3 × 512 random features",
            "SciPy and scikit-learn",
            [features],
            lambda each: score_retrieval(each, labels)["map"],
            lambda each: scipy_map(each, labels),
        ),
    ]
    origin = provenance()
    head = ["| Work | Beside | Ours (ms) | Theirs (ms) | Ratio | Outputs that agree |", "|---|---|--:|--:|--:|--:|"]
    note = "Measured on {cores} cores of an {processor}, under {system}".format(**origin["hardware"])
    TABLE.write_text("\n".join([*head, *rows, "", f"{note}, at commit {origin['commit'][:7]}.", ""]), "utf-8")


if __name__ == "__main__":
    main()
