"""Ranking shapes by distance, and scoring the rankings (Yin, section 5.4)."""

from collections.abc import Iterator
from typing import Any

import numba
import numpy as np

RECALLS = np.arange(1, 21) / 20
BLOCK = 2**24  # distances between views that are in memory at once


def set_distances(queries: np.ndarray, gallery: np.ndarray) -> np.ndarray:
    """MVCNN's distance, (n, m), between shapes given as (n, views, d) and (m, views, d).

    Each view finds its nearest view of the other shape. The distance is half the sum of the two shapes'
    mean distances. For one descriptor a shape, (n, d) and (m, d), that is the Euclidean distance.
    """
    return np.concatenate(list(distance_blocks(queries, gallery)))


def distance_blocks(queries: np.ndarray, gallery: np.ndarray) -> Iterator[np.ndarray]:
    """`set_distances` for a few queries at a time, so that memory does not grow with n times m."""
    queries, gallery = (np.reshape(each, (len(each), -1, each.shape[-1])) for each in (queries, gallery))
    # |x - y|^2 = |x|^2 + |y|^2 - 2 x.y is one matrix product. It loses least precision near the origin.
    centre = gallery.mean(axis=(0, 1), dtype=np.float64).astype(gallery.dtype if gallery.dtype.kind == "f" else float)
    stored = (gallery - centre).reshape(-1, gallery.shape[2])
    stored_squares = np.einsum("md,md->m", stored, stored).reshape(gallery.shape[:2])
    step = max(BLOCK // (len(stored) * queries.shape[1]), 1)
    for start in range(0, len(queries), step):
        asked = queries[start : start + step] - centre
        products = (asked.reshape(-1, asked.shape[2]) @ stored.T).reshape(*asked.shape[:2], *gallery.shape[:2])
        yield _nearest_means(products, np.einsum("nvd,nvd->nv", asked, asked), stored_squares)


@numba.njit(cache=True, nogil=True)
def _nearest_means(products: np.ndarray, asked_squares: np.ndarray, stored_squares: np.ndarray) -> np.ndarray:
    n, asked_views, m, stored_views = products.shape
    distances = np.empty((n, m), products.dtype)
    backward = np.empty(stored_views)
    for i in range(n):
        for j in range(m):
            total = 0.0
            backward[:] = np.inf
            for u in range(asked_views):
                forward = np.inf
                for v in range(stored_views):
                    square = max(asked_squares[i, u] + stored_squares[j, v] - 2 * products[i, u, j, v], 0)
                    forward, backward[v] = min(forward, square), min(backward[v], square)
                total += np.sqrt(forward) / asked_views
            for v in range(stored_views):
                total += np.sqrt(backward[v]) / stored_views
            distances[i, j] = total / 2
    return distances


def nearest(features: np.ndarray, query: int, count: int = 7) -> np.ndarray:
    """The numbers of the `count` other shapes nearest to shape number `query`, nearest first."""
    order = np.argsort(set_distances(features[query : query + 1], features)[0], kind="stable")
    return order[order != query][:count]


def feature_map(features: np.ndarray) -> np.ndarray:
    """Features (n, d) laid out by t-SNE as points (n, 2), so that neighbours stay near. Long distances mean little."""
    from sklearn.manifold import TSNE

    return TSNE(perplexity=min(30, len(features) / 4), init="random", random_state=0).fit_transform(features)


def precisions(distances: np.ndarray, relevant: np.ndarray) -> np.ndarray:
    """The precision at each relevant shape of one query, nearest first. Tied shapes share the worst rank."""
    hits = np.sort(distances[relevant])
    return np.searchsorted(hits, hits, "right") / np.searchsorted(np.sort(distances), hits, "right")


def score_retrieval(features: np.ndarray, labels: np.ndarray, leave_query_out: bool = True) -> dict[str, Any]:
    """Query every shape against all of them: the mAP, and the mean precision at each of 20 recalls.

    Precision is not interpolated. MVCNN's protocol leaves the query out of its own ranking, and those
    of 3D ShapeNets and SHREC leave it in. A query with nothing to find does not count.
    """
    labels = np.asarray(labels)
    averages, curves = [], []
    rows = (row for block in distance_blocks(features, features) for row in block)
    for query, distances in enumerate(rows):
        relevant = labels == labels[query]
        distances[query], relevant[query] = (np.inf, False) if leave_query_out else (0, True)
        if relevant.any():
            found = precisions(distances, relevant)
            averages.append(found.mean())
            curves.append(found[np.ceil(RECALLS * len(found) - 1e-9).astype(int) - 1])
    if not averages:
        raise ValueError("no two shapes share a class, so no query has anything to find")
    return {"map": float(np.mean(averages)), "recall": RECALLS.tolist(), "precision": np.mean(curves, axis=0).tolist()}
