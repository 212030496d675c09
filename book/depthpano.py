# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Three branches and blend pooling
#
# We have three panoramas and want one answer. How should a network combine them? After this chapter
# you can explain blend pooling, train a three-branch network, and read our run on ModelNet10. It takes
# about 40 minutes.
#
# The chapter trains for some seconds on generated shapes. Set `FULL_RUN = True`, and the same cells
# download ModelNet10 and ImageNet weights and run the recipe of our record, in about half an hour on two cores.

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
    bars,
    confusion,
    explore,
    heatmap,
    lines,
    pictures,
    render,
    say,
    show,
    show_source,
    table,
    training_curves,
)
from shapecore.records import find_records
from shapecore.tables import accuracy_rows, data_label

# %%
FULL_RUN = False

import numpy as np
import torch

from shapecore import panoramas
from shapecore.experiments import reproduce
from shapecore.networks.depthpano import DepthPano, blend_pool
from shapecore.recipes import RECIPES, SMALL_DEPTHPANO
from shapecore.toys import toy

# %% [markdown]
# ## One network, used three times
#
# Section 4.1 takes an ordinary image network, the **backbone**, and cuts it in two. The first half, $f$, is the convolutions. It turns
# each panorama into a stack of **feature maps**, small images that light up where some pattern occurs.
# The three stacks are merged by taking the largest value at each position of each map. That is **blend
# pooling**. The second half, $g$, turns the merged stack into a score for each class:
#
# $$\text{scores} = g\big(\max(f(D_x),\, f(D_y),\, f(D_z))\big).$$
#
# The three paths through $f$ are the **branches**:
#
# ```text
# about x ── f ──┐
# about y ── f ──┼── maximum ── g ── 10 scores
# about z ── f ──┘
# ```
#
# > **Our reading.** The paper says that the branches have the same settings and likens the pooling to a
# > maximum. We take that to mean one shared set of weights and an element-wise maximum, as in MVCNN
# > (Su et al., 2015), the method on which it builds, which pools twelve ordinary views of a shape.

# %% jupyter={"source_hidden": true} tags=["remove-input"]
show_source(blend_pool)

# %%
# Three views of one shape, with three features each.
maps = torch.tensor([[1, 9, 0], [5, 2, 0], [3, 3, 4]])
blend_pool(maps)

# %% [markdown]
# Each feature reports its strongest evidence, whichever view that came from. Note that one position
# stands for unrelated places in the three panoramas. Nothing lines them up, and training has to cope.
#
# The paper's network is AlexNet: five convolutions, `conv1` to `conv5`, then three dense layers, `fc6`
# to `fc8`. Each panorama is resized to 256 by 256 and cropped to 227 by 227. Follow one shape through
# it, and watch the first number drop from three views to one shape.

# %%
alexnet = DepthPano(classes=10, backbone="alexnet", blend_after="conv5").eval()
chair = torch.from_numpy(panoramas(toy("chair", 1)))[None]  # (1, 3, 65, 160)

maps = alexnet.as_pictures(chair)
for name, layer in alexnet.backbone.named_children():
    maps = layer(maps)
    print(f"{name:6}", tuple(maps.shape))
    if name == "conv5":
        maps = blend_pool(maps)
        print("blend ", tuple(maps.shape))
assert torch.allclose(maps, alexnet(chair), atol=1e-5)

# %% [markdown]
# (`drop7` is dropout, which acts only in training.)
#
# ## Pretraining and fine-tuning
#
# AlexNet has tens of millions of weights, and ModelNet10 has four thousand shapes. So the paper first
# **pretrains** the network on ImageNet's photographs (section 4.2), where it learns edges and corners
# that serve for panoramas too. It then **fine-tunes** on shapes (section 4.3):
#
# - `fc8` is replaced by a new, random layer with one output for each class.
# - That layer learns at the rate 0.01. All the others learn at 0.0001, so as not to wreck what they know.
# - Both rates fall to a tenth every 20 epochs, for 60 epochs.
# - The loss is the mean squared error, over the $K$ classes, between the predicted probabilities $p$ and
#   the true label $y$, which has 1 for the right class and 0 for the rest.
#
# $$L = \frac1K \sum_c (p_c - y_c)^2,$$
#
# $$p = \operatorname{softmax}(\text{scores}).$$

# %% jupyter={"source_hidden": true} tags=["remove-input"]
from shapecore.training import mean_square_loss, square_loss

show_source(square_loss, mean_square_loss)

# %% [markdown]
# Most classifiers use the cross-entropy, $-\log p_\text{true}$, instead.
#
# **Predict:** when the network is confidently wrong, which loss pushes harder to correct it?

# %% jupyter={"source_hidden": true} tags=["hide-input"]
margins = torch.linspace(-8, 8, 161, requires_grad=True)
scores, truth = (
    torch.stack([margins, torch.zeros(161)], dim=1),
    torch.zeros(161, dtype=torch.long),
)
pushes = {}
for name, loss in {
    "square loss": mean_square_loss,
    "cross-entropy": torch.nn.functional.cross_entropy,
}.items():
    [slope] = torch.autograd.grad(161 * loss(scores, truth), margins, retain_graph=True)
    pushes[name] = (margins.detach().numpy(), -slope.numpy())
show(
    lines(pushes, "right score minus wrong score", "size of the gradient"),
    caption="How hard each loss pushes on the right class's score, with two classes. On the left the network is confidently wrong.",
)

# %% [markdown]
# The cross-entropy does. The square loss all but gives up on a shape that it gets badly wrong, because
# the softmax is flat there. So a few steps that are too large, and make the network sure of the wrong
# class, can end its learning for good.
#
# > **Where we depart.** We could not obtain ImageNet weights for AlexNet, so our recorded fine-tuning
# > starts from ResNet-18, a later and deeper backbone. It takes the panoramas at their own size and blends
# > after its last convolutions. A ResNet would then average each map over all positions. We give its last
# > layer the whole maps, as AlexNet's `fc6` has them. We also move to the next rate early, and then stop, once the validation split shows no
# > more progress. Our copy of the paper lacks the formula for the loss, so the one above is our reading.
#
# ## Train it
#
# A **recipe** holds every setting from file to prediction. To be quick and need no download, the small
# recipe uses coarse panoramas and a ten-layer ResNet with random weights. It has nothing to preserve, so
# it uses one rate. It begins with many bad mistakes, so it uses the cross-entropy.

# %%
if FULL_RUN:
    run = reproduce(RECIPES["depthpano-resnet18"], "modelnet10", out="runs")
else:
    run = reproduce(SMALL_DEPTHPANO, "toy", out=None, progress=False)

assert run.record["accuracy"] > 0.7  # guessing gives 0.1
print(
    f"Test accuracy on {data_label(run.record)}: {run.record['accuracy']:.1%} just now"
)

# %% jupyter={"source_hidden": true} tags=["hide-input"]
show(
    *training_curves(run.record),
    caption=f"The run that has just finished, on {data_label(run.record)}.",
)

# %% [markdown]
# ## Which view wins?
#
# Every number that leaves the pooling came from one of the three views. We can count them.
#
# **Predict:** does one view do all the work, or does it depend on the shape?

# %% jupyter={"source_hidden": true} tags=["hide-input"]
network = run.network.cpu().eval()
grid = {key: run.record["recipe"]["images"][key] for key in ("rows", "columns")}


@torch.no_grad()
def draw(name):
    shape = toy(name, 41)
    images = torch.from_numpy(panoramas(shape, **grid))[None]
    maps = network.backbone.forward_features(network.as_pictures(images)).flatten(
        1
    )  # (3 views, features)
    wins = np.bincount(maps.argmax(0)[maps.amax(0) > 0], minlength=3)
    shares = bars(
        dict(
            zip(
                ["about x", "about y", "about z"],
                (100 * wins / wins.sum()).round(),
                strict=True,
            )
        ),
        "share of the active features (%)",
        "Who wins the pooling",
    )
    shares["layout"]["xaxis"]["range"] = [0, 100]
    views = [
        heatmap(image, f"About {axis}", "standardized depth")
        for axis, image in zip("xyz", images[0].numpy(), strict=True)
    ]
    return [pictures([render(shape, 200)], [name], columns=1), shares, *views]


explore(
    draw,
    "The views of generated shapes that the network has not seen.",
    name=Slider("shape", ["chair", "table", "monitor", "bathtub", "bed", "toilet"]),
)

# %% [markdown]
# All three take part, in shares that change with the shape. In training, the gradient of a maximum flows
# only to its winner, so each view teaches the features at which it is best.
#
# ## Turn the shapes
#
# Every training shape faced the same way. Let us turn the validation shapes about $z$ and score them again.
#
# **Predict:** will accuracy fall steadily, all the way to half a turn?

# %% jupyter={"source_hidden": true} tags=["hide-input"]
from shapecore import Shape, load

validation = run.data.splits["validation"]
sources = [run.data.dataset.items[row].source for row in validation.rows]
shapes = [each if isinstance(each, Shape) else load(each) for each in sources]


@torch.no_grad()
def accuracy_when_turned(degrees):
    turned = [panoramas(each.rotated((0, 0, 1), degrees), **grid) for each in shapes]
    predicted = network(torch.from_numpy(np.array(turned))).argmax(1).numpy()
    return 100 * np.mean(predicted == validation.labels)


turns = range(0, 361, 15)
accuracies = [accuracy_when_turned(degrees) for degrees in turns]
assert min(accuracies) < accuracies[0] - 15
show(
    lines({"": (turns, accuracies)}, "turn (degrees)", "accuracy (%)", range=[0, 100]),
    caption=f"The network that has just been trained, on its {len(shapes)} "
    f"validation shapes ({data_label(run.record)}).",
)

# %% [markdown]
# No. It dips at oblique angles, where the panoramas about $x$ and $y$ are unlike any in
# training. It recovers in part at the quarter turns, where boxy furniture lines up with the axes again. To
# recognise a shape in any pose, a network has to be trained on many poses.
#
# ## On real ModelNet10

# %% jupyter={"source_hidden": true} tags=["remove-input"]
recorded = find_records("modelnet10", "depthpano-*")
table(
    accuracy_rows(recorded) + accuracy_rows([run.record]),
    "Our recorded runs, and in the last row the one from this chapter, with 95% intervals. The published figure "
    "is Yin's, for AlexNet on the complete data set. The paper can be read as "
    "starting that run from ImageNet or from random weights, so we try both kinds.",
)
ours = find_records("modelnet10", "depthpano-resnet18")[0]
show(
    *training_curves(ours),
    confusion(
        ours["confusion"],
        ours["data"]["classes"],
        "Test shapes, by true and predicted class",
    ),
    caption=f"The first seed of depthpano-resnet18 on {data_label(ours)}.",
)
counts, classes = np.array(ours["confusion"]), ours["data"]["classes"]
swaps = np.triu(counts + counts.T, 1)
worst = [
    np.unravel_index(k, swaps.shape)
    for k in np.argsort(-swaps, axis=None, kind="stable")[:2]
]
say(
    f"Of its {swaps.sum()} mistakes, "
    + " and ".join(
        f"{swaps[a, b]} are between {classes[a]} and {classes[b]}" for a, b in worst
    )
    + "."
)

# %% [markdown]
# ## What to take away
#
# - The three branches are one network, and blend pooling is a maximum over its three outputs.
# - Fine-tuning trains a new last layer quickly and the pretrained layers slowly.
# - The square loss learns little from its worst mistakes.
#
# ## Exercises
#
# **1.** Feed the network a shape's panoramas in the order $z, x, y$. Do the scores change? What does
# that tell you about what the network can know?

# %% jupyter={"source_hidden": true} mystnb={"code_prompt_hide": "Hide the solution", "code_prompt_show": "Show the solution"} tags=["hide-cell"]
assert torch.allclose(alexnet(chair[:, [2, 0, 1]]), alexnet(chair), atol=1e-5)
say(
    "They do not: a maximum ignores order. The network is never told which axis a panorama belongs to."
)

# %% [markdown]
# **2.** How many more weights does the three-branch AlexNet have than one with a single branch? How
# many more would it have if the three stacks were joined end to end, not pooled?

# %% jupyter={"source_hidden": true} mystnb={"code_prompt_hide": "Hide the solution", "code_prompt_show": "Show the solution"} tags=["hide-cell"]
total, fc6 = (
    sum(each.numel() for each in alexnet.parameters()),
    alexnet.backbone.fc6[1].weight.numel(),
)
print(
    f"None: it has {total:,} either way. Joining would triple fc6's inputs and add {2 * fc6:,}."
)

# %% [markdown]
# **3.** Score the trained network on the validation split with one view alone: `images[:, 2:]` keeps
# just $z$. Why might this understate what one view can do?

# %% jupyter={"source_hidden": true} mystnb={"code_prompt_hide": "Hide the solution", "code_prompt_show": "Show the solution"} tags=["hide-cell"]
images, labels = run.data.splits["validation"].batch(slice(None))
with torch.no_grad():
    for name, views in {"all three": images, "z alone": images[:, 2:]}.items():
        print(
            f"{name}: {(network(views).argmax(1) == labels).float().mean():.1%} just now"
        )
say(
    "The last layer has only ever seen maxima of three views. A fair test trains on one view too."
)
