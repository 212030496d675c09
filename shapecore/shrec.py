"""The retrieval scores of the SHREC'16 ShapeNet contest, which Yin's Table 3 uses.

Its mAP divides by the hits that a list returns, so it cannot be compared with ModelNet's.
"""

import numpy as np

from shapecore.retrieval import distance_blocks

LONGEST = 1000
METRICS = ("precision", "recall", "f1", "map", "ndcg")


def score_list(grades: np.ndarray, class_size: int) -> tuple[float, float, float, float, float]:
    """`METRICS` for one returned list, given as grades from 0 (another category) to 3."""
    grades = grades[:LONGEST]
    ranks = np.flatnonzero(grades) + 1
    if not len(ranks):
        return 0, 0, 0, 0, 0
    precision, recall = len(ranks) / len(grades), len(ranks) / min(class_size, LONGEST)
    average = float(np.mean(np.arange(1, len(ranks) + 1) / ranks))
    weights = 1 / np.log2(np.maximum(np.arange(1, len(grades) + 1), 2))
    ndcg = grades @ weights / (np.sort(grades)[::-1] @ weights)
    return precision, recall, 2 * precision * recall / (precision + recall), average, ndcg


def score_shrec(
    features: np.ndarray, predicted: np.ndarray, categories: np.ndarray, subcategories: np.ndarray
) -> dict[str, dict[str, float]]:
    """`METRICS` averaged over queries ("micro") and over categories ("macro").

    Contestants chose how long each list was. Ours holds the shapes of the query's predicted class,
    nearest first, the query included. A shape of the query's category has grade 3 if the subcategories
    match, 2 if its own subcategory is the bare category, and otherwise 1.
    """
    scores = np.zeros((len(features), len(METRICS)))
    rows = (row for block in distance_blocks(features, features) for row in block)
    for query, distances in enumerate(rows):
        listed = np.flatnonzero(predicted == predicted[query])
        listed = listed[np.argsort(distances[listed], kind="stable")]
        same, kinds = categories == categories[query], subcategories[listed]
        grades = same[listed] * np.select([kinds == subcategories[query], kinds == categories[listed]], [3, 2], 1)
        scores[query] = score_list(grades, same.sum())
    by_category = [scores[categories == each].mean(axis=0) for each in np.unique(categories)]
    means = {"micro": scores.mean(axis=0), "macro": np.mean(by_category, axis=0)}
    return {name: dict(zip(METRICS, values.tolist(), strict=True)) for name, values in means.items()}
