"""Time two whole runs, from ModelNet10's files to a scored model, and write the table."""

import sys
import tempfile

from measuring import BIN, ROOT, Row, from_raw_files, ratio_row, write_table

from shapecore.records import find_records


def to_a_model(seed: str) -> Row:
    """Two whole runs. Their records stay in a new folder under runs/."""
    (ROOT / "runs").mkdir(exist_ok=True)
    out, seconds, scores = tempfile.mkdtemp(prefix="bench-", dir=ROOT / "runs"), [], []
    for recipe in (["compact", "--set", "epochs=10"], ["cnn-svm"]):
        settings = ["--dataset", "modelnet10", "--seed", seed, "--out", out]
        seconds.append(from_raw_files(BIN / "shapecore", "reproduce", *recipe, *settings)[0])
        scores.append(find_records("modelnet10", f"{recipe[0]}*", out)[0]["accuracy"])
    work = "Raw ModelNet10 files to a scored model: `compact`, 10 epochs"
    return ratio_row(work, "our whole `cnn-svm` run", seconds, 10, "{:.1%} and {:.1%} right".format(*scores))


if __name__ == "__main__":
    write_table("race", [to_a_model(sys.argv[1])], f", with `SEED={sys.argv[1]}`")
