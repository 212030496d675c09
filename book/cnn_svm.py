# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # The network and the SVM
#
# CNN-SVM trains a network, throws away its last layer, and lets a support vector machine decide
# instead. Why, and does it help? After this chapter you can explain both halves, show that four of the
# network's layers are really one, and read our run on ModelNet10. It takes about 50 minutes.
#
# The chapter trains the paper's full network for some seconds on generated shapes, in about 3 GB of
# memory. Set `FULL_RUN = True`, and the same cells download ModelNet10 and run the recipe of our record, in
# about a quarter of an hour on two cores.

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
from shapecore.claims import mcnemar
from shapecore.figures import (
    Slider,
    bars,
    confusion,
    explore,
    pictures,
    render,
    say,
    show,
    show_source,
    table,
    training_curves,
)
from shapecore.figures.panels import BLUE, ORANGE, axis, panel
from shapecore.records import find_records
from shapecore.tables import accuracy_rows, data_label, trial_rows, with_interval

# %%
FULL_RUN = False

import numpy as np
import torch

from shapecore import cloud_views
from shapecore.experiments import reproduce
from shapecore.networks.cnn_svm import CnnSvm, fold
from shapecore.recipes import RECIPES
from shapecore.svm import polynomial_svm
from shapecore.toys import toy

# %% [markdown]
# ## The network
#
# Section 3.3 lists four convolutions of 2 by 2 pixels, with 8, 32, 128 and 512 filters. Each pads its
# input with a border of zeros, so each makes the image one pixel larger. Then come one batch
# normalization, one ReLU, and a dense layer whose 128 outputs are the shape's **features**.
#
# ```text
#                                            ┌─ softmax   while the network trains
# 12 × 32 × 32 ── 512 × 36 × 36 ── 128 ──────┤
#   pictures          maps       features    └─ SVM       afterwards
# ```

# %%
show_source(CnnSvm.layer_by_layer)

network = CnnSvm(classes=10, mean=torch.zeros(12, 32, 32)).eval().requires_grad_(False)
images = torch.from_numpy(cloud_views(toy("chair", 1)))[None]  # (1 shape, 12, 32, 32)

maps = images
for number, layer in enumerate(network.convolutions, 1):
    maps, weights = layer(maps), layer.weight.numel() + layer.bias.numel()
    print(f"conv{number}: {tuple(maps.shape[1:])!s:14} {weights:>10,} weights")
print(f"dense: {'(128,)':14} {network.dense.numel() + 128:>10,} weights")

# %% [markdown]
# Nothing shrinks the image, so the dense layer reads $512 \times 36 \times 36$ numbers and holds nearly all
# the weights. The paper's figure of 3,400 parameters counts only the convolutions, and counts them as if
# each had one input channel. [The results chapter](results.ipynb) gives both counts.
#
# > **Our reading.** The text does not say how the last maps reach the dense layer, nor how the network is
# > trained before there is an SVM, and our copy lacks its diagram. We flatten the maps, and train through a
# > temporary softmax layer with the cross-entropy. We subtract the mean image, as MATLAB does by default,
# > use no weight decay, and keep the epoch that is best on the validation split.
#
# ## Four convolutions are one
#
# Look at what is missing: there is no ReLU between the convolutions. A convolution is linear, and a
# chain of linear maps is one linear map. In one dimension you can check this with NumPy:

# %%
signal, first, second = np.array([3, 1, 4, 1, 5]), np.array([1, 2]), np.array([1, -1])
print(np.convolve(np.convolve(signal, first), second), "one filter after the other")
print(np.convolve(signal, np.convolve(first, second)), "the filters folded into one")

# %% [markdown]
# Two filters of width 2 fold into one of width 3. So the network has just one nonlinear step, however
# deep it looks.
#
# We use this to train faster. At each step the last three convolutions are folded into one of 4 by 4. The
# first stays as it is, because going from 12 channels to 8 makes the rest cheaper. The weights are still
# those of the separate layers and get the same gradients, so nothing about the method changes.

# %%
show_source(fold)
assert torch.allclose(
    network.features(images), network.layer_by_layer(images), atol=1e-4
)

# %% [markdown]
# ## Margins
#
# Now for the second half. Many lines may separate two classes of points. A **support vector machine**
# picks the one with the widest empty strip, or **margin**, around it. That leaves the most room for new
# points to differ from the old ones, and is the reason to hope that it will beat the softmax.
#
# **Predict:** how many of these points decide where the line goes?

# %% jupyter={"source_hidden": true} tags=["hide-input"]
from sklearn.datasets import make_blobs, make_circles

ticks = np.linspace(-1.5, 1.5, 41)
plane = np.stack(np.meshgrid(ticks, ticks), axis=-1).reshape(-1, 2)


def draw_svm(points, sides, degree, cost):
    svm = polynomial_svm(degree, gamma=1, cost=cost, standardize=False).fit(
        points, sides
    )
    field = {
        "type": "contour",
        "x": ticks,
        "y": ticks,
        "z": svm.decision_function(plane).reshape(41, 41).clip(-4, 4),
        "showscale": False,
        "hoverinfo": "skip",
    }
    field |= {"colorscale": [[0, "#999999"], [1, "#999999"]]}
    edges = field | {
        "contours": {"coloring": "lines", "start": -1, "end": 1, "size": 2},
        "line": {"dash": "dot", "width": 1.5},
    }
    boundary = field | {
        "contours": {"coloring": "lines", "start": 0, "end": 0, "size": 1},
        "line": {"width": 3},
    }
    supports = np.isin(np.arange(len(points)), svm[-1].support_)
    marker = {
        "color": np.where(sides, ORANGE, BLUE),
        "symbol": np.where(sides, "diamond", "circle"),
        "size": np.where(supports, 13, 6),
    }
    dots = {
        "type": "scatter",
        "mode": "markers",
        "x": points[:, 0],
        "y": points[:, 1],
        "marker": marker,
    }
    title = f"{supports.sum()} support vectors, {svm.score(points, sides):.0%} right"
    layout = {
        "xaxis": axis("first feature", range=[-1.5, 1.5], constrain="domain"),
        "yaxis": axis(
            "second feature", range=[-1.5, 1.5], scaleanchor="x", constrain="domain"
        ),
    }
    return [panel(title, [edges, boundary, dots], 380, **layout)]


centres = [(-0.6, -0.4), (0.6, 0.5)]
blobs = make_blobs(40, centers=centres, cluster_std=0.27, random_state=0)
explore(
    lambda cost: draw_svm(*blobs, 1, cost),
    "The solid line is the boundary, the dotted ones are the margin's edges, and the "
    "large markers are the points that decide them.",
    cost=Slider("cost C", [0.03, 0.1, 0.3, 1, 100], start=100),
)

# %% [markdown]
# At a high cost, only the two or three on the strip's edges. Move any other a little and nothing changes.
# At a low cost the strip grows wide and takes in many more. Here is why.
#
# Label the classes $y = \pm1$ and let
# $f(x) = w \cdot x + b$. The strip lies between $f = -1$ and $f = 1$ and has width $2/\lVert w\rVert$, so the SVM
# minimizes
#
# $$\tfrac12 \lVert w\rVert^2 + C \sum_i \max\big(0,\; 1 - y_i f(x_i)\big).$$
#
# The sum charges for each point inside the strip or on the wrong side, and the **cost** $C$ sets the price.
# Only those points and the ones on the strip's edge affect the answer. They are the **support vectors**.
#
# ## Kernels
#
# The best $w$ turns out to be a weighted sum of the support vectors, so $f$ needs nothing but dot products
# with them. Replace each dot product by a **kernel**, here
#
# $$K(x, x') = (1 + \gamma\, x \cdot x')^D,$$
#
# and you get the dot product of longer vectors, made of all the products of up to $D$ coordinates. A flat
# boundary among those is a curved one among the points. The paper takes $D = 2$, $\gamma = 0.001$ and $C = 1$.
#
# > **Our reading.** The paper's formula for the kernel has no $\gamma$; section 4 only gives its value. We put
# > it where SVM libraries do.
#
# **Predict:** one class below surrounds the other. What is the lowest degree that can separate them?

# %% jupyter={"source_hidden": true} tags=["hide-input"]
rings = make_circles(70, noise=0.1, factor=0.45, random_state=1)
explore(
    lambda degree, cost: draw_svm(*rings, degree, cost),
    "The same, with the polynomial kernel and γ = 1.",
    degree=Slider("degree D", [1, 2, 3, 6], start=1),
    cost=Slider("cost C", [0.1, 1, 10, 100], start=1),
)

# %% [markdown]
# Degree 2 is enough, because it adds the squares of the coordinates, and $x_1^2 + x_2^2$ is the squared
# radius. A higher degree can bend in more ways, which helps nothing here.
#
# ## Train it
#
# The network is trained first, with Adam at the paper's very small rate of 0.000001, in batches of 16.
# Then the SVM is fitted to the features of the training shapes.

# %%
if FULL_RUN:
    run = reproduce(RECIPES["cnn-svm"], "modelnet10", out="runs")
else:
    run = reproduce(RECIPES["cnn-svm"].but(epochs=3), "toy", out=None, progress=False)

assert run.record["accuracy"] > 0.6  # guessing gives 0.1
print(f"Test accuracy on {data_label(run.record)}")
print(f"  softmax: {run.record['softmax']['accuracy']:.1%} just now")
print(f"  SVM:     {run.record['accuracy']:.1%} just now")

# %% [markdown]
# `reproduce` did the second step for us. It is only this:

# %%
from shapecore.training import outputs

train, test = run.data.splits["train"], run.data.splits["test"]
known = outputs(run.network, train)["features"]  # (shapes, 128)
unknown = outputs(run.network, test)["features"]
svm = polynomial_svm(degree=2, gamma=0.001, cost=1).fit(known, train.labels)
assert svm.score(unknown, test.labels) == run.record["accuracy"]

# %% [markdown]
# ## One against one
#
# An SVM separates two classes. For ten, the paper trains one for each of the $10 \times 9 / 2 = 45$ pairs.
# Each casts a vote, and the class with most votes wins.
#
# **Predict:** what is the most votes that a class can get? Will the runner-up be far behind?

# %% jupyter={"source_hidden": true} tags=["hide-input"]
from itertools import combinations

classes, trained = run.data.dataset.classes, run.network.cpu().eval()


@torch.no_grad()
def draw(name):
    shape = toy(name, 41)
    features = trained.features(torch.from_numpy(cloud_views(shape))[None]).numpy()
    duels = zip(
        combinations(range(len(classes)), 2),
        run.svm.decision_function(features)[0],
        strict=True,
    )
    votes = np.bincount(
        [first if margin > 0 else second for (first, second), margin in duels],
        minlength=len(classes),
    )
    colours = np.where(votes == votes.max(), ORANGE, BLUE)
    return [
        pictures([render(shape, 200)], [name], columns=1),
        bars(dict(zip(classes, votes, strict=True)), "votes", "45 votes", colours),
    ]


explore(
    draw,
    "The votes for generated shapes that the model has not seen.",
    name=Slider(
        "shape", ["chair", "desk", "night_stand", "sofa", "toilet", "airplane"]
    ),
)

# %% [markdown]
# Nine: a class takes part in nine contests. The runner-up usually has eight, even when the case is clear:
# the contests rank the classes, so the second best beats the other eight, however poor a match it is. Votes are therefore no measure of
# confidence. Even the airplane, which is none of the ten, gets a winner.
#
# ## On real ModelNet10
#
# The paper does not say whether the features are **standardized**, each to mean 0 and deviation 1, before
# the SVM takes them. We tried both on the validation split, and kept them raw. Nor does it say how long to
# train. We stop once validation has **levelled off**, bringing no new best for some epochs. The first trial below is
# our recipe, and the others try other readings.

# %% jupyter={"source_hidden": true} tags=["remove-input"]
trials = find_records("modelnet10", "cnn-svm*", kind="trial")
table(
    trial_rows(trials),
    f"Trials on the {trials[0]['data']['validation']} validation shapes of {data_label(trials[0])}, with 95% intervals. "
    "The epoch is chosen by the softmax on these same shapes, which flatters that column.",
)

# %% [markdown]
# These are the finished recipe's results on the test split.

# %% jupyter={"source_hidden": true} tags=["remove-input"]
recorded = find_records("modelnet10", "cnn-svm")
table(
    accuracy_rows(recorded) + accuracy_rows([run.record]),
    "Our recorded runs, and in the last row the one from this chapter, with 95% intervals. The published figure is "
    "Hoang's, on the complete data set.",
)
say("Seed by seed: " + ", ".join(f"{each['accuracy']:.1%}" for each in recorded) + ".")
ours = recorded[0]
show(
    *training_curves(ours),
    confusion(
        ours["confusion"],
        ours["data"]["classes"],
        "Test shapes, by true and predicted class",
    ),
    caption=f"A recorded run of cnn-svm on {data_label(ours)}. The matrix is our version of Hoang's Figure 9.",
)
errors = np.array(ours["confusion"]) * (1 - np.eye(10, dtype=int))
true, called = (ours["data"]["classes"][k] for k in divmod(errors.argmax(), 10))
say(f"In {errors.max()} of its {errors.sum()} mistakes, a {true} is called a {called}.")
wins, losses, p = mcnemar(ours, ours["softmax"])
say(
    f"Does the SVM help? On the same features it scores {with_interval(recorded)} "
    f"percent, and the softmax {with_interval([each['softmax'] for each in recorded])}. "
    f"In the first seed, {wins} shapes are right only for the SVM and {losses} only for "
    "the softmax. "
    + ("Chance could well give that." if p >= 0.05 else "That is more than chance.")
)

# %% [markdown]
# ### Why do we fall short?
#
# No faithful reading that we tried closes the gap. The picture is the likeliest cause.
#
# - **Not the schedule or the head.** In the trials above, all 30 epochs with weight decay, or a ReLU before the head, move the score
#   by two shapes at most. The training loss is near zero after a few epochs: the network has learned its training shapes by heart.
#   [A narrow copy](questions.ipynb), scored on many more shapes, agrees, and gains nothing from longer and faster training.
# - **Not the SVM's scaling.** Standardized features did better in no trial.
# - **The network adds little to its picture.** At so small a rate the convolutions hardly move (exercise 4). The narrow copy does as
#   well with random ones, and no better than an SVM on the bare pixels.
# - **Perhaps the picture,** then, which is also the largest gap in the paper. None of [our readings](clouds.ipynb) took a
#   quick classifier to the paper's figure, and we have trained the network on only one of them.
#   Sampling the surface in place of the wires gains most of what we lack, but is not the paper's method.
#
# We have not tried another way from the last maps to the dense layer, nor the paper's 4.5 hours on a GPU.
#
# ## What to take away
#
# - With no activation between them, convolutions fold into one. This network has one hidden nonlinearity.
# - An SVM finds the widest margin, and a polynomial kernel lets the boundary curve.
# - One against one turns two-class machines into a many-class one, but its votes are not probabilities.
#
# ## Exercises
#
# **1.** Count the multiplications for one output pixel in the last three convolutions, separately and
# folded. Would folding the first one in too be cheaper still?

# %% jupyter={"source_hidden": true} mystnb={"code_prompt_hide": "Hide the solution", "code_prompt_show": "Show the solution"} tags=["hide-cell"]
print(f"separately: {2 * 2 * (8 * 32 + 32 * 128 + 128 * 512):,}")
print(f"folded:     {4 * 4 * 8 * 512:,}")
print(f"all four:   {5 * 5 * 12 * 512:,}, so no")

# %% [markdown]
# **2.** For two features and $\gamma = 1$, find the six numbers $\phi(x)$ for which
# $\phi(x) \cdot \phi(x') = (1 + x \cdot x')^2$.


# %% jupyter={"source_hidden": true} mystnb={"code_prompt_hide": "Hide the solution", "code_prompt_show": "Show the solution"} tags=["hide-cell"]
def phi(x):
    root = np.sqrt(2)
    return np.array(
        [1, root * x[0], root * x[1], x[0] ** 2, x[1] ** 2, root * x[0] * x[1]]
    )


u, v = np.array([0.3, -1.2]), np.array([2.0, 0.7])
assert np.isclose(phi(u) @ phi(v), (1 + u @ v) ** 2)

# %% [markdown]
# **3.** Expand the paper's kernel into a constant, a linear and a squared term. For the features `known`,
# how large is the squared term beside the linear one? What does that say about the boundary?

# %% jupyter={"source_hidden": true} mystnb={"code_prompt_hide": "Hide the solution", "code_prompt_show": "Show the solution"} tags=["hide-cell"]
dots = 0.001 * known @ known.T  # K = 1 + 2 dots + dots²
share = np.mean(dots**2) / np.mean(2 * abs(dots))
assert share < 0.2
print(f"squared term over linear term: {share:.1%} just now")
say(
    "With so small a γ the kernel is nearly "
    "linear, and the boundary nearly flat, like the softmax's."
)

# %% [markdown]
# **4.** Adam moves a weight by at most about its rate in one step. How far could a weight have moved in our recorded run?
# Compare that with the size of each layer's weights in the untrained `network`. Which layers can learn?

# %% jupyter={"source_hidden": true} mystnb={"code_prompt_hide": "Hide the solution", "code_prompt_show": "Show the solution"} tags=["hide-cell"]
reach = 0.000001 * ours["recipe"]["best_epoch"] * ours["data"]["train"] / 16
sizes = [float(layer.weight.std()) for layer in network.convolutions]
assert min(sizes) > 10 * reach > 10 * float(network.dense.std())
print(f"a weight's reach: {reach:.3f}")
print(f"convolutions:     {min(sizes):.2f} and up")
print(f"dense layer:      {network.dense.std():.3f}")
say(
    "Glorot's rule starts a layer with many inputs at small weights. So the dense "
    "layer could change completely, and the convolutions hardly at all."
)
