"""The papers' claims, each with a verdict computed from run records."""

from collections.abc import Iterable, Sequence
from itertools import product

import numpy as np
from scipy.stats import binomtest

from shapecore.published import METHOD_OF, PUBLISHED
from shapecore.records import Record
from shapecore.scoring import effect, interval
from shapecore.tables import Row, by_seed, data_label, mean_maps, run_label, with_interval

LAYERS = ("fc6", "fc7", "fc8")
TOLERANCE = 1.5  # points
HELD, FAILED, CLOSE, UNTESTED = "held", "did not hold here", "too close to tell", "not tested"
MEASURES = {
    "accuracy (%)": lambda run: 100 * run["accuracy"],
    "mAP of the probabilities (%)": lambda run: 100 * run["retrieval"]["probabilities"]["map"],
    "minutes a run": lambda run: run["seconds"] / 60,
}
AIMS = [
    ("modelnet10", "accuracy (%)", 95.5, True),  # half the error of the better paper
    ("modelnet10", "mAP of the probabilities (%)", 93.3, True),  # PANORAMA-ENN's
    ("modelnet10", "minutes a run", 20, False),
    ("modelnet40-points", "accuracy (%)", 90, True),
    ("modelnet40-points", "minutes a run", 45, False),
]


def mcnemar(first: Record, second: Record) -> tuple[int, int, float]:
    """How many ModelNet shapes only the first gets right, how many only the second, and the exact p-value."""
    right = [
        {name for name, label in each["predictions"].items() if name.rpartition("_")[0] == label}
        for each in (first, second)
    ]
    wins, losses = len(right[0] - right[1]), len(right[1] - right[0])
    return wins, losses, binomtest(wins, wins + losses).pvalue if wins + losses else 1.0


def duel(pairs: Iterable[tuple[Record, Record]], first: str, second: str) -> tuple[str, str]:
    """Whether the first run is surely the better, or the worse, in more than half the pairs, and the evidence."""
    found = [mcnemar(*pair) for pair in pairs]
    if not found:
        return UNTESTED, f"It needs runs of {first} and {second}."
    wins, losses, p = np.array(found).T
    ahead, behind = (p < 0.05) & (wins > losses), (p < 0.05) & (wins < losses)
    return (
        HELD if ahead.mean() > 0.5 else FAILED if behind.mean() > 0.5 else CLOSE,
        f"On average {wins.mean():.0f} shapes are right only for {first}, and {losses.mean():.0f} only for {second}. "
        f"Pairs of runs with p < 0.05: {np.sum(p < 0.05)} of {len(found)}.",
    )


def claim_rows(records: Sequence[Record], studies: Iterable[Record]) -> list[Row]:
    """Claim, verdict and evidence, on ModelNet10's meshes unless the claim names other data."""
    studied = {each["study"]: each for each in studies}
    runs: dict[str, list[Record]] = {}
    for record in records:
        if record["data"]["name"] == "modelnet10":
            runs.setdefault(run_label(record), []).append(record)

    def reaches(name: str, method: str) -> tuple[str, str]:
        if name not in runs:
            return UNTESTED, f"No run of {name}."
        paper = next(each.accuracy for each in PUBLISHED if (each.method, each.dataset) == (method, "modelnet10"))
        mean = float(np.mean([run["accuracy"] for run in runs[name]]))
        gap, high = 100 * mean - paper, 100 * interval(mean, len(runs[name][0]["predictions"]))[1]
        evidence = f"{name}: {with_interval(runs[name])}, {gap:+.1f} points from {paper}."
        return HELD if gap >= -TOLERANCE else CLOSE if high >= paper else FAILED, evidence

    def beats(first: str, second: str) -> tuple[str, str]:
        return duel(product(runs.get(first, []), runs.get(second, [])), first, second)

    def beats_its_softmax(dataset: str) -> tuple[str, str]:
        svms = [each for each in records if each["data"]["name"] == dataset and "softmax" in each]
        return duel([(each, each["softmax"]) for each in svms], "the SVM", "the softmax")

    def best_layer(name: str) -> tuple[str, str]:
        if name not in runs:
            return UNTESTED, f"No run of {name}."
        found = {layer: value for layer, value in mean_maps(runs[name]).items() if layer in LAYERS}
        listed = ", ".join(f"{value:.1f} for {layer}" for layer, value in found.items())
        return HELD if found["fc7"] == max(found.values()) else FAILED, f"With {name}, mAP is {listed}."

    def in_miniature(study: str, rival: str, margin: float = 0) -> tuple[str, str]:
        """Whether a study's first variant is surely better than `rival` less a margin."""
        gain, half = (100 * each for each in effect(studied[study], rival))
        verdict = f"{HELD} in a study" if gain + half < margin else FAILED if gain - half > margin else CLOSE
        gap = f"{abs(gain):.1f} ± {half:.1f} points {'above' if gain > 0 else 'below'}"
        return verdict, f"With a cheap stand-in model, {rival} score {gap} the paper's choice."

    on_points = [each for each in by_seed(records) if each[0]["data"]["name"] == "modelnet40-points"]
    forty = [
        f"{run_label(each[0])} {with_interval(each)}" for each in on_points if each[0]["recipe"]["name"] in METHOD_OF
    ]
    maps = mean_maps(runs["depthpano-resnet18"])
    gains = {layer: maps[layer] - maps[f"{layer} before fine-tuning"] for layer in LAYERS}
    claims = {
        "Yin: the accuracy, with another pretrained backbone": reaches("depthpano-resnet18", "3V-DepthPano"),
        "Yin: the accuracy, with AlexNet from random weights": reaches("depthpano-alexnet-scratch", "3V-DepthPano"),
        "Yin: it beats DeepPano, with another pretrained backbone": beats("depthpano-resnet18", "deeppano"),
        "Yin: it beats DeepPano, with AlexNet from random weights": beats("depthpano-alexnet-scratch", "deeppano"),
        "Yin: fine-tuning improves retrieval in every layer": (
            HELD if min(gains.values()) > 0 else FAILED,
            "With ResNet-18's stand-ins, mAP changes by "
            + ", ".join(f"{gain:+.1f} for {k}" for k, gain in gains.items())
            + ".",
        ),
        "Yin: fc7 retrieves best": best_layer("depthpano-alexnet-scratch"),
        "Yin: nearly MVCNN's accuracy, from a quarter of the views": in_miniature("views", "12 views", TOLERANCE),
        "Hoang: the accuracy": reaches("cnn-svm", "CNN-SVM"),
        "Hoang: it beats 3V-DepthPano on ModelNet10": beats("cnn-svm", "depthpano-resnet18"),
        "Hoang's premise: an SVM does better than a softmax": beats_its_softmax("modelnet10"),
        "Hoang's premise, on ModelNet40's points": beats_its_softmax("modelnet40-points"),
        "Hoang: interpolation helps": in_miniature("interpolation", "bare vertices"),
        "Both: the accuracy on ModelNet40": (
            UNTESTED,
            f"We have no meshes. From 1,024 points: {'; '.join(forty) or 'no run'}.",
        ),
    }
    return [{"Claim": claim, "Verdict": verdict, "Evidence": why} for claim, (verdict, why) in claims.items()]


def aim_rows(records: Iterable[Record]) -> list[Row]:
    """What we hoped for from `compact`, and the mean of its seeds."""
    records, rows = list(records), []
    for dataset, measure, aim, more_is_better in AIMS:
        runs = [each for each in records if (each["data"]["name"], run_label(each)) == (dataset, "compact")]
        values = [MEASURES[measure](run) for run in runs]
        mean, seeds = np.mean(values), ", ".join(f"{each:.1f}" for each in values)
        row = {"Measure": measure, "Data": data_label(runs[0]), "Aim": aim, "Ours": f"{mean:.1f}", "Seeds": seeds}
        rows.append(row | {"Verdict": "met" if (mean >= aim if more_is_better else mean <= aim) else "missed"})
    return rows
