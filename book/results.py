# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # The papers' tables, and ours
#
# Did the results hold? This chapter puts our runs beside the published ones, checks the papers' claims
# one by one, and gives the command for each run. Our scores are computed from run records, and rows in
# italics are quoted from others.
#
# To see your own runs here, set `FOLDER` to the `--out` folder that you gave `shapecore reproduce`. This notebook
# runs in `book/`, so the default one is `"../runs"`. The tables take only ModelNet runs, and the claims always use ours.

# %% tags=["remove-cell"]
# Set-up: where the library is missing, as on Colab, this installs it.
import importlib.util
import subprocess
import sys

ADDRESS = ""
if not importlib.util.find_spec("shapecore"):
    assert ADDRESS, "Set ADDRESS to the git address of the project's repository."
    subprocess.run(
        [sys.executable, "-m", "pip", "install", "--quiet", f"git+{ADDRESS}"],
        check=True,
    )
    importlib.invalidate_caches()

# %%
from shapecore.records import RESULTS, find_records

FOLDER = RESULTS
records = find_records(folder=FOLDER)
assert records, f"There is no run record under {FOLDER}."

# %% [markdown]
# ## Read this first
#
# - **Our ModelNet10 lacks its 72 largest files**, nine of them test shapes. Those nine could move an
#   accuracy by one point at most. It came from a public copy (`DilumFernando/Test` on GitHub, at
#   `eef81ff`) that we could not compare with the official archive.
# - **Our ModelNet40 is 1,024 points a shape**, from another public copy (`prasadsawant5/PointNet`, at `76fa94e`).
# - **A test set this small is a blunt instrument.** The intervals show how far an accuracy could move on
#   another sample of as many shapes: on ModelNet10, about two points either way. They leave out the luck of the seed.
# - **We train on a little less than the papers did**, because the validation split is held out.
# - **The test split was not wholly unseen.** Rough prototypes were scored on it. So was an earlier form of
#   `depthpano-resnet18`, which [fell short](reference/departures.md), and one of [`compact`](compact.ipynb). Every setting of the
#   recipes here was chosen on training and validation shapes.
# - **A miss is not a refutation.** Both papers leave gaps, and our copies lack their figures. Each gap that
#   we [filled in](reference/departures.md) may differ from what the authors did.
#
# ## Claim by claim
#
# These verdicts are computed from the project's own records. A published accuracy "held" if ours is above
# it or within 1.5 points, the aim that we set beforehand. If ours is lower but its interval still holds the
# paper's figure, it is "too close to tell". To compare two of our models, we count the test shapes that only
# one gets right. **McNemar's test** gives the chance $p$ of so uneven a count between equally good models, and
# we ask for $p < 0.05$ in more than half the pairs of their seeds. Two verdicts rest on the cheaper [studies](questions.ipynb) of the next chapter.

# %% jupyter={"source_hidden": true} tags=["remove-input"]
from shapecore.claims import claim_rows
from shapecore.figures import table

table(
    claim_rows(find_records(), find_records("modelnet10", "studies", kind="")),
    "The papers' claims, against our runs on 4,827 of ModelNet10's 4,899 meshes, unless a row says otherwise.",
)

# %% [markdown]
# ## Classification
#
# The quoted rows are other methods of the time. Most take pictures of a shape, as ours do. 3D ShapeNets and
# Garcia-Garcia's PointNet take **voxels**, a 3D grid of filled and empty cells. DeepPano has two rows because
# our two sources disagree. `compact` is [our own model](compact.ipynb), and is in neither paper.

# %% jupyter={"source_hidden": true} tags=["remove-input"]
import numpy as np

from shapecore.figures import (
    Slider,
    confusion,
    explore,
    precision_recall,
    say,
    training_curves,
)
from shapecore.tables import (
    by_seed,
    command_rows,
    comparison_rows,
    data_label,
    retrieval_rows,
    run_label,
)

table(
    comparison_rows(records, "modelnet10"),
    "ModelNet10: our version of Yin's Table 1 and Hoang's Figure 8. Ours are means over seeds, with 95% intervals. "
    "The published rows do not all share one protocol.",
)
table(
    comparison_rows(records, "modelnet40"),
    "ModelNet40. The papers used meshes, which we lack. Our rows have "
    "another input, 1,024 points a shape, so CNN-SVM has no vertices to join. The next chapter measures what that costs.",
)

# %% [markdown]
# CNN-SVM is about as far below its paper here as on ModelNet10, but the ResNet is much further. One suspect is that
# ModelNet40's shapes face different ways, since other kinds of turning proved costly in [a study](questions.ipynb). `compact`
# trains on turned shapes, and does much better on the same points, so the points alone are not the limit. We have
# not tested the cause directly. The ResNet's [rates are scaled](reference/departures.md) for forty classes.
#
# ## How each run trained, and where it goes wrong

# %% jupyter={"source_hidden": true} tags=["remove-input"]
firsts = [runs[0] for runs in by_seed(records)]


def draw(number):
    record = firsts[number - 1]
    matrix = confusion(
        record["confusion"],
        record["data"]["classes"],
        f"{run_label(record)} on {data_label(record)}",
    )
    return [matrix | {"wide": True}, *training_curves(record)]


explore(
    draw,
    "The test shapes by true and predicted class, and the training curves, of each experiment's first seed.",
    number=Slider("experiment", range(1, len(firsts) + 1)),
)

# %% [markdown]
# Some mistakes cannot be avoided: our copy holds eight pairs of identical files with different labels, desk and table or
# dresser and night stand. Below
# are shapes to which `cnn-svm` and `depthpano-resnet18` give the
# same wrong name. Would you have done better, without knowing their size?
#
# ![ModelNet10 test shapes that both methods get wrong](_static/modelnet10-mistakes.png)
#
# *The five commonest mistakes that the two methods share, with up to seven shapes of each, from their first seeds.*
#
# ## Retrieval
#
# [The retrieval chapter](retrieval.ipynb) explains the features, the protocol and the score, mAP. A
# ResNet's `fc6` and `fc7` are stand-ins: its last two stages of convolutions. Our copy of Yin's paper lacks its
# tables, so we cannot quote its own mAP. With AlexNet, the one `pooled` descriptor beats all three of the paper's layers. Our DeepPano
# is far below its published mAP, and we have not found out why.

# %% jupyter={"source_hidden": true} tags=["remove-input"]
table(
    retrieval_rows(records, "modelnet10"),
    "Retrieval on ModelNet10: our version of Yin's Table 2. Ours are means over seeds.",
)
table(retrieval_rows(records, "modelnet40"), "Retrieval on ModelNet40.")


def draw(number):
    record = firsts[number - 1]
    trained = [name for name in record["retrieval"] if "before" not in name]
    title = f"{run_label(record)} on {data_label(record)}"
    return [precision_recall(record, trained, title)]


explore(
    draw,
    "Precision against recall for the features of each experiment's first seed.",
    number=Slider("experiment", range(1, len(firsts) + 1)),
)

# %% [markdown]
# ## Size and memory
#
# Hoang's Table 3 counts $(k^2 + 1)\,f$ parameters for a convolution with $f$ filters of $k \times k$ pixels.
# That leaves out the input channels: each filter has $k^2$ weights for every one of them. Here are both
# counts, from the networks themselves. Hoang's point survives the correction: CNN-SVM's convolutions have about
# an eighth as many parameters as 3V-DepthPano's. The paper leaves the dense layers out, and says so. With our reading of those, CNN-SVM's
# whole network is the largest of the three.

# %% jupyter={"source_hidden": true} tags=["remove-input"]
import torch

from shapecore.networks.cnn_svm import CnnSvm
from shapecore.networks.deeppano import DeepPano
from shapecore.networks.depthpano import DepthPano

with torch.device("meta"):  # sizes only, with no memory behind them
    networks = {
        "DeepPano": DeepPano(10),
        "3V-DepthPano": DepthPano(10),
        "CNN-SVM": CnnSvm(10, torch.zeros(12, 32, 32)),
    }
rows = []
for name, network in networks.items():
    layers = [each for each in network.modules() if isinstance(each, torch.nn.Conv2d)]
    counts = {
        "Convolutions, as the paper counts": sum(
            (each.kernel_size[0] ** 2 + 1) * each.out_channels for each in layers
        ),
        "Convolutions, in fact": sum(
            each.weight.numel() + each.bias.numel() for each in layers
        ),
        "Whole network": sum(each.numel() for each in network.parameters()),
    }
    rows.append(
        {"Network": name} | {key: f"{count:,}" for key, count in counts.items()}
    )
assert [row["Convolutions, as the paper counts"] for row in rows] == [
    "18,112",
    "28,608",
    "3,400",
]
table(
    rows,
    "Parameters for ten classes. The first column of numbers equals Hoang's Table 3. The dense layers of DeepPano and CNN-SVM are our readings.",
)

inputs = [
    ("Voxels", "a grid of cells", "–", (30, 30, 30)),
    ("DeepPano", "one panorama", "1", (64, 160)),
    ("3V-DepthPano, one view", "one panorama", "–", (227, 227)),
    ("3V-DepthPano", "three panoramas", "3", (3, 227, 227)),
    ("CNN-SVM", "four pictures of interpolated vertices", "1", (12, 32, 32)),
]
table(
    [
        {
            "Method": name,
            "Input": kind,
            "Branches": branches,
            "Size": " × ".join(map(str, size)),
            "MiB": f"{8 * np.prod(size) / 2**20:.3f}",
        }
        for name, kind, branches, size in inputs
    ],
    "The inputs, at 8 bytes a number: our version of Hoang's Table 1 and memory comparison. The paper's 0.393 for "
    "3V-DepthPano is one of its three views.",
)

# %% [markdown]
# ## Run any row again
#
# A seed fixes a run at its commit, on one kind of processor. Otherwise rounding differs, and we expect the result
# to move about as much as between seeds. Your data will differ a little too: the commands fetch the whole of ModelNet10,
# and sample ModelNet40's points afresh from its meshes. The minutes are wall time, mostly on cores that were doing other work too.
# [The speed page](reference/speed.md) has times on quiet ones.

# %% jupyter={"source_hidden": true} tags=["remove-input"]
table(command_rows(records), "Every run behind the tables above.")

# %% [markdown]
# ## Not run
#
# The code for these is tested on small generated sets in the real layouts, but we have no result to show.

# %% jupyter={"source_hidden": true} tags=["remove-input"]
done = {(record["recipe"]["name"], record["data"]["name"]) for record in find_records()}
wanted = [
    (
        "depthpano-alexnet",
        "modelnet10",
        "We could not obtain torchvision's ImageNet weights.",
    ),
    ("cnn-svm", "modelnet40", "We have no ModelNet40 meshes."),
    ("depthpano-alexnet", "modelnet40", "We have neither the weights nor the meshes."),
    ("depthpano-alexnet", "shapenetcore55", "Yin's Table 3. ShapeNet needs a licence."),
]
rows = [
    {"Command": f"shapecore reproduce {name} --dataset {data}", "Why not": why}
    for name, data, why in wanted
    if (name, data) not in done
]
table(
    [
        *rows,
        {
            "Command": "shapecore pretrain IMAGENET_FOLDER",
            "Why not": "Yin's section 4.2. We have no ImageNet.",
        },
    ],
    "Experiments without a record.",
)

# %% [markdown]
# ## What to take away
#
# - Yin's accuracy on ModelNet10 held, though we could not run the paper's own pretrained network. Hoang's did not hold under our reading.
# - On ModelNet10's test set, an accuracy is known to about two points either way. Many rows of a published table are closer together than that.
# - To compare two models, count the shapes on which they differ, and try more than one seed.
#
# ## Exercises
#
# **1.** An accuracy $a$ on $n$ shapes has a 95% interval of about $\pm 2\sqrt{a(1 - a)/n}$. The papers report 89.83% and 91.08% on
# 908 shapes. How many shapes would shrink the $\pm$ to half that gap, so that the intervals no longer overlap? Use $a = 0.8983$.

# %% jupyter={"source_hidden": true} mystnb={"code_prompt_hide": "Hide the solution", "code_prompt_show": "Show the solution"} tags=["hide-cell"]
yin, hoang = 0.8983, 0.9108
spread = 2 * np.sqrt(yin * (1 - yin))
print(f"on 908 shapes: ±{100 * spread / np.sqrt(908):.1f} points")
print(f"shapes needed: {round((spread / ((hoang - yin) / 2)) ** 2, -2):,.0f}")

# %% [markdown]
# **2.** Two seeds of one recipe are the same method. Can McNemar's test still tell their models apart? Try each pair from
# `find_records("modelnet10", "depthpano-resnet18")` with `shapecore.claims.mcnemar`, which takes two records.

# %% jupyter={"source_hidden": true} mystnb={"code_prompt_hide": "Hide the solution", "code_prompt_show": "Show the solution"} tags=["hide-cell"]
from itertools import combinations

from shapecore.claims import mcnemar

chances = []
for pair in combinations(find_records("modelnet10", "depthpano-resnet18"), 2):
    wins, losses, p = mcnemar(*pair)
    seeds = " and ".join(str(record["recipe"]["seed"]) for record in pair)
    print(f"seeds {seeds}: {wins} shapes against {losses}, p = {p:.2g}")
    chances.append(p)
assert min(chances) < 0.05 < max(chances)
say(
    "Yes, now and then. The test compares two trained models, and a lucky seed can give a better one. "
    "So a claim about a method needs several seeds."
)

# %% [markdown]
# **3.** Suppose that a desk may be called a table, a dresser a night stand, and the reverse. What share of the mistakes
# would that forgive, for the first ModelNet10 seed of `cnn-svm`, `depthpano-resnet18` and `compact`? In a record,
# `record["data"]["classes"]` names the rows and columns of `record["confusion"]`.

# %% jupyter={"source_hidden": true} mystnb={"code_prompt_hide": "Hide the solution", "code_prompt_show": "Show the solution"} tags=["hide-cell"]
for name in ["cnn-svm", "depthpano-resnet18", "compact"]:
    record = find_records("modelnet10", name)[0]
    counts, number = np.array(record["confusion"]), record["data"]["classes"].index
    pairs = [("desk", "table"), ("dresser", "night_stand")]
    forgiven = sum((counts + counts.T)[number(a), number(b)] for a, b in pairs)
    mistakes = counts.sum() - counts.trace()
    print(f"{name}: {forgiven} of {mistakes} mistakes, or {forgiven / mistakes:.0%}")
