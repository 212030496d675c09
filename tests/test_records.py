"""The committed records, and the tables made from them."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn import metrics

from shapecore.claims import CLOSE, FAILED, HELD, UNTESTED, claim_rows, duel, mcnemar
from shapecore.published import MODELNET40_SIZES, PUBLISHED
from shapecore.recipes import RECIPES
from shapecore.records import RESULTS, find_records, read_record
from shapecore.tables import accuracy_rows, as_markdown, comparison_rows, data_label, retrieval_rows, run_label

FINAL, TRIALS = find_records(), find_records(kind="trial")


def name(record):
    return f"{record['data']['name']}/{run_label(record)}/{record['split']}{record['recipe']['seed']}"


def truth_and_predicted(scores):
    return [shape.rpartition("_")[0] for shape in scores["predictions"]], list(scores["predictions"].values())


@pytest.mark.parametrize("record", FINAL + TRIALS, ids=name)
def test_a_records_scores_follow_from_its_predictions(record):
    for scores in [record, *(record[key] for key in ("softmax", "other_scaling") if key in record)]:
        pair = truth_and_predicted(scores)
        assert len(pair[0]) == record["data"][record["split"]]
        assert scores["accuracy"] == pytest.approx(metrics.accuracy_score(*pair))
        assert scores["class_accuracy"] == pytest.approx(metrics.balanced_accuracy_score(*pair))
        assert scores["confusion"] == metrics.confusion_matrix(*pair).tolist()
    assert re.fullmatch("[0-9a-f]{40}", record["commit"]), "records must come from committed code"
    assert not record["data"]["unreadable"] and not record["data"]["skipped"]


@pytest.mark.parametrize("record", FINAL + TRIALS, ids=name)
def test_a_record_is_of_todays_recipe(record):
    recipe = RECIPES[record["recipe"]["name"]].but(**record["recipe"]["changes"])
    for part, settings in json.loads(json.dumps(recipe.settings())).items():
        assert record["recipe"][part] == settings, f"run it again: {record['command']}"
    history = record["history"]
    assert [recipe.schedule.next_stage(history[:k]) for k in range(len(history) + 1)] == [
        *(row["stage"] for row in history),
        None,
    ]


MISSES = {"modelnet10/cnn-svm/test1": pytest.mark.xfail(reason="a recorded miss, which the book reports", strict=True)}
PAPERS = find_records("modelnet10", "cnn-svm") + find_records("modelnet10", "depthpano-resnet18")


@pytest.mark.parametrize("record", [pytest.param(each, marks=MISSES.get(name(each), ())) for each in PAPERS], ids=name)
def test_both_papers_pass_85_percent_on_modelnet10(record):
    assert record["accuracy"] > 0.85


@pytest.mark.parametrize("dataset", ["modelnet10", "modelnet40"])
def test_the_tables_can_be_recomputed(dataset):
    def runs(row):
        return [
            r
            for r in FINAL
            if run_label(r) == row["Method"].removesuffix(", softmax") and data_label(r) + ";" in row["Source"] + ";"
        ]

    rows = comparison_rows(FINAL, dataset)
    assert sum(bool(row.get("quoted")) for row in rows) == sum(each.dataset == dataset for each in PUBLISHED)
    for row in (row for row in rows if not row.get("quoted")):
        pairs = [truth_and_predicted(r["softmax"] if row["Method"].endswith("softmax") else r) for r in runs(row)]
        assert (
            row["Accuracy (%)"].split()[0] == f"{100 * np.mean([metrics.accuracy_score(*pair) for pair in pairs]):.1f}"
        )
    for row in (row for row in retrieval_rows(FINAL, dataset) if not row.get("quoted")):
        assert row["mAP (%)"] == f"{100 * np.mean([r['retrieval'][row['Feature']]['map'] for r in runs(row)]):.1f}"


def test_the_readme_has_todays_table():
    assert as_markdown(accuracy_rows(FINAL)) in (Path(__file__).parents[1] / "README.md").read_text("utf-8")


def test_partial_and_generated_data_are_labelled():
    data = {
        "name": "modelnet10",
        "train": 3668,
        "validation": 260,
        "test": 899,
        "official": {"train": 3991, "test": 908},
    }
    assert data_label({"data": data}) == "ModelNet10, 4,827 of 4,899 meshes"
    assert data_label({"data": data | {"name": "modelnet10-points", "test": 971}}) == "ModelNet10 point clouds"
    assert data_label({"data": data | {"name": "toy"}}) == "generated shapes"


def test_mcnemar_counts_only_disagreements():
    first = {"predictions": {"bed_1": "bed", "bed_2": "bed", "night_stand_1": "night_stand", "bed_3": "sofa"}}
    second = {"predictions": {"bed_1": "bed", "bed_2": "sofa", "night_stand_1": "desk", "bed_3": "desk"}}
    assert mcnemar(first, second) == (2, 0, binomtest(2, 2).pvalue)


def test_a_duel_needs_a_sure_lead_in_most_pairs():
    def run(right):
        return {"predictions": {f"bed_{k}": "bed" if k < right else "sofa" for k in range(20)}}

    # Six shapes to none has p = 2 / 2**6, just under 0.05. Five to none is just over.
    win, near, loss = (run(16), run(10)), (run(15), run(10)), (run(10), run(16))
    cases = [[win], [near], [loss], [win, near], [win, win, loss], [loss, loss, near], []]
    assert [duel(pairs, "a", "b")[0] for pairs in cases] == [HELD, CLOSE, FAILED, CLOSE, HELD, FAILED, UNTESTED]
    assert duel([win, win, loss], "a", "b")[1] == (
        "On average 4 shapes are right only for a, and 2 only for b. Pairs of runs with p < 0.05: 3 of 3."
    )


@pytest.mark.parametrize(("accuracy", "verdict"), [(0.92, HELD), (0.897, HELD), (0.893, CLOSE), (0.88, FAILED)])
def test_the_verdict_on_an_accuracy_follows_the_records(accuracy, verdict):
    records = [each | {"accuracy": accuracy} if run_label(each) == "cnn-svm" else each for each in FINAL]
    rows = claim_rows(records, find_records("modelnet10", "studies", kind=""))
    assert {row["Claim"]: row["Verdict"] for row in rows}["Hoang: the accuracy"] == verdict


def test_hoangs_class_sizes_add_up_to_modelnet40():
    assert (len(MODELNET40_SIZES), sum(MODELNET40_SIZES.values())) == (40, 9843 + 2468)


def test_a_record_from_a_newer_release_is_refused(tmp_path):
    (tmp_path / "seed0.json").write_text(json.dumps(read_record(next(RESULTS.rglob("seed0.json"))) | {"format": 99}))
    with pytest.raises(ValueError, match="newer"):
        read_record(tmp_path / "seed0.json")
