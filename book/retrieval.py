# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Finding look-alikes
#
# A classifier names a shape. A search engine must do more: given one shape, the **query**, it puts all the
# others in order of likeness. After this chapter you can turn a trained network into such an engine, and score it.
# It takes about 30 minutes.
#
# ## Features as coordinates
#
# On its way to the scores, a network sums up each panorama in a list of numbers, its **features**. Treat
# those as the coordinates of a point, and similar shapes should land close together. Section 5.4 tries
# the outputs of `fc6`, `fc7` and `fc8`, taking each panorama through the network on its own.
#
# We train the small network of [the previous chapter](depthpano.ipynb) again, and describe its test shapes.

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

# %% jupyter={"source_hidden": true} tags=["remove-input"]
from shapecore.figures import (
    Slider,
    class_map,
    explore,
    lines,
    pictures,
    precision_recall,
    render,
    say,
    show,
    table,
)
from shapecore.records import find_records
from shapecore.tables import data_label

# isort: split

# %%
import numpy as np

from shapecore.experiments import reproduce
from shapecore.recipes import SMALL_DEPTHPANO
from shapecore.retrieval import nearest, precisions, score_retrieval, set_distances
from shapecore.training import outputs

run = reproduce(SMALL_DEPTHPANO, "toy", out=None, progress=False)
test = run.data.splits["test"]
features = outputs(run.network, test)
{name: values.shape for name, values in features.items()}

# %% [markdown]
# > **Our reading.** A ResNet has only one dense layer. For `fc6` and `fc7` we take its last two stages of
# > convolutions, averaged over the image. We also keep `pooled`: the input of the last layer when the
# > three views are blended, which is one point for the whole shape.
#
# ## The distance between two sets of views
#
# Each shape is now three points. To compare shapes $A$ and $B$, let each view of $A$ find the nearest
# view of $B$, and average those distances. Do the same from $B$ to $A$, and take the mean of the two:
#
# $$m(A, B) = \frac13\sum_i \min_j \lVert a_i - b_j\rVert,$$
#
# $$d(A, B) = \frac{m(A, B) + m(B, A)}{2}.$$
#
# > **Our reading.** Our copy of the paper lacks this formula. It says that it follows MVCNN, so this is MVCNN's.
#
# Try it with one feature a view, $A = \{0, 1, 2\}$ and $B = \{0, 0, 8\}$. From $A$ the nearest distances are 0, 1 and 2, and from $B$ they are 0,
# 0 and 6. Their means are 1 and 2.

# %%
a = np.array([[[0.0], [1.0], [2.0]]])  # (1 shape, 3 views, 1 feature)
b = np.array([[[0.0], [0.0], [8.0]]])
set_distances(a, b)

# %% [markdown]
# To search, sort the shapes by their distance from the query. Call a shape **relevant** if it has the
# query's class. After any number of results, the **precision** is the share of those results that are
# relevant, and the **recall** is the share of all the relevant shapes that have been found.
#
# **Predict:** as you read down the list, which of the two can never fall?

# %% jupyter={"source_hidden": true} tags=["hide-input"]
items = [run.data.dataset.items[row] for row in test.rows]
photos = [render(item.source) for item in items]
firsts = {item.label: k for k, item in enumerate(items)}


def draw(label):
    query = firsts[label]
    order = nearest(features["fc7"], query, count=len(items))
    hits = test.labels[order] == test.labels[query]
    names = [
        f"{'✓' if hit else '✗'} {items[k].label}"
        for k, hit in zip(order[:7], hits[:7], strict=True)
    ]
    found, ranks = np.cumsum(hits), np.arange(1, len(hits) + 1)
    curves = {
        "precision": (ranks, found / ranks),
        "recall": (ranks, found / hits.sum()),
    }
    return [
        pictures(
            [photos[k] for k in [query, *order[:7]]],
            ["query", *names],
            "The query and its nearest seven",
            wide=True,
        ),
        lines(
            curves, "shapes returned", "share", "Going down the list", range=[0, 1.03]
        ),
    ]


explore(
    draw,
    "Searching the generated test shapes by their fc7 features.",
    label=Slider("query", list(firsts), "desk"),
)

# %% [markdown]
# The recall: a shape once found stays found. The precision jumps up at each relevant shape and sinks in
# between. Some of the strangers are honest look-alikes, such as a table for a desk. Others are plain odd,
# because this network has trained for only a few seconds.
#
# ## Scoring a ranking
#
# **Average precision** makes one number of a list: take the precision at each relevant shape, and average.
# If the relevant shapes come 1st, 3rd and 4th, that is $(1/1 + 2/3 + 3/4)/3$.

# %%
each = precisions(
    distances=np.array([0.1, 0.2, 0.3, 0.4, 0.5]),
    relevant=np.array([True, False, True, True, False]),
)
print(each.round(3), f"average {each.mean():.3f}")

# %% [markdown]
# Its mean over all queries is the **mAP**, which is 100% when every query finds its whole class first.

# %%
for name, values in {
    "raw panoramas": test.batch(slice(None))[0].flatten(2).numpy(),
    "fc7": features["fc7"],
    "pooled": features["pooled"],
}.items():
    print(
        f"{name}: mAP {score_retrieval(values, test.labels, leave_query_out=True)['map']:.1%} just now"
    )

# %% [markdown]
# The raw pixels do nearly as well as this little network, because generated shapes of one class are much
# alike and all in one pose. A network is also trained only to separate the classes, not to draw each one
# together. Always score such a baseline.
#
# > **Our reading.** The paper does not give its **protocol**: which shapes are queries, and among which they
# > search. We follow MVCNN: each test shape is a query
# > against the other test shapes, and is left out of its own list.
#
# ## On real ModelNet10
#
# The paper compares the features of the network as it came from ImageNet with those after fine-tuning.

# %% jupyter={"source_hidden": true} tags=["remove-input"]
[ours, *_] = find_records("modelnet10", "depthpano-resnet18")
layers = ["fc6", "fc7", "fc8", "pooled"]
show(
    precision_recall(
        ours, [f"{layer} before fine-tuning" for layer in layers], "ImageNet only"
    ),
    precision_recall(ours, layers, "Fine-tuned"),
    caption=f"Precision against recall for depthpano-resnet18 on {data_label(ours)}: our version of Yin's Figure 6.",
)
maps = {name: 100 * found["map"] for name, found in ours["retrieval"].items()}
table(
    [
        {
            "Feature": layer,
            "ImageNet only": round(maps[f"{layer} before fine-tuning"], 1),
            "Fine-tuned": round(maps[layer], 1),
        }
        for layer in layers
    ],
    "The mAP of the same run, in percent. Before fine-tuning, fc8 is the scores of ImageNet's 1,000 classes.",
)
changes = {k: maps[k] - maps[f"{k} before fine-tuning"] for k in layers}
say(
    "Yin et al. find that fine-tuning helps every layer. Here it changes the mAP by "
    + ", ".join(f"{change:+.1f} points for {k}" for k, change in changes.items())
    + "."
)

# %% [markdown]
# Only the new last layer gains much. At the paper's small rate, this ResNet's convolutions hardly move. What
# does change is its batch normalization, a kind of layer that AlexNet lacks, which measures its means and
# deviations afresh on panoramas. In a quick check on the validation split, which has no
# run record, swapping in just those statistics gave the same fall. So features that classify well can still search badly: a classifier may ignore most coordinates, but a
# distance counts them all.
#
# [The results chapter](results.ipynb) sets these beside our other networks and published figures. Here is
# what a search returns with the paper's own AlexNet, trained from random weights.
#
# ![A query from each class of ModelNet10, and its seven nearest shapes](_static/modelnet10-neighbours.png)
#
# *The first test shape of each class and its nearest test shapes, by the `pooled` feature. A shape of another
# class has its name below it.*
#
# The queries were not picked to look good. The monitor and the sofa are odd ones of their kinds: the network misnames
# both, and their neighbours are wrong too.
#
# We cannot look at a space of hundreds of dimensions, but **t-SNE** can lay its points out on a page so that
# neighbours stay near each other. Distances between far groups mean little.
#
# **Predict:** which classes will form islands, and which will run together?

# %% jupyter={"source_hidden": true} tags=["remove-input"]
[scratch, *_] = find_records("modelnet10", "depthpano-alexnet-scratch")
show(
    class_map(scratch),
    caption=f"AlexNet's pooled features of the test shapes of {data_label(scratch)}. Point at a shape to see its name and "
    "prediction, or click a class in the legend to hide it.",
)

# %% [markdown]
# Chairs, toilets and monitors keep to themselves. Desks run into tables, and night stands into dressers. A query
# from such a border finds both classes.
#
# ## What to take away
#
# - A classifier's inner layers give coordinates in which to search, with no more training.
# - The set distance matches each view with its nearest, so the order of the views does not matter.
# - An mAP means little without its protocol.
#
# ## Exercises
#
# **1.** Some papers leave the query in its own list. Which way does that move the mAP, and is the effect
# larger for small classes or large ones?

# %% jupyter={"source_hidden": true} mystnb={"code_prompt_hide": "Hide the solution", "code_prompt_show": "Show the solution"} tags=["hide-cell"]
out, kept = (
    score_retrieval(features["fc7"], test.labels, choice)["map"]
    for choice in (True, False)
)
assert kept > out
print(f"left out: {out:.1%} just now; left in: {kept:.1%} just now")
say(
    "Up: each query finds itself first. That one free hit weighs most in a small class."
)

# %% [markdown]
# **2.** What mAP would random features get on ten classes of equal size? Guess, then try 1,000 shapes.

# %% jupyter={"source_hidden": true} mystnb={"code_prompt_hide": "Hide the solution", "code_prompt_show": "Show the solution"} tags=["hide-cell"]
noise = np.random.default_rng(0).normal(size=(1000, 8))
print(f"{score_retrieval(noise, np.arange(1000) % 10)['map']:.1f}")
say("About a tenth, since a tenth of any stretch of a random list is relevant.")
