# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Our own model
#
# What would you build, knowing [what the studies found](questions.ipynb)? This chapter gives our answer,
# `compact`. It is in neither paper. It trains in minutes, takes meshes and clouds alike, and works out for
# itself which way is up. After this chapter you can follow all of it. It takes about 40 minutes.
#
# The chapter trains it briefly on generated shapes. Set `FULL_RUN = True`, and the same cells download
# ModelNet10 and run the recipe of our records, in about three minutes on two cores.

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
    confusion,
    explore,
    lines,
    pictures,
    render,
    say,
    show,
    show_source,
    solid,
    table,
    training_curves,
)
from shapecore.records import find_records
from shapecore.tables import accuracy_rows, data_label

# isort: split

# %%
FULL_RUN = False

import numpy as np
import torch

from shapecore import Shape, pretrained
from shapecore.experiments import reproduce
from shapecore.networks.compact import TIPS, Compact, point_panoramas, shaken
from shapecore.projection.surface import squaring_turn, surface_points
from shapecore.recipes import RECIPES
from shapecore.toys import toy

# %% [markdown]
# ## From studies to choices
#
# | The studies found | So `compact` |
# |---|---|
# | Sampling by area beats Hoang's wires, and for the pixel SVM 1,024 points are as good as a mesh. | Works on points, from meshes and clouds alike. |
# | Three coarse panoramas are enough. | Draws three, of 32 by 32. |
# | Concatenation beats blend pooling. | Joins the three end to end. |
# | The SVM adds little. | Ends in a softmax. |
# | Pose matters most. | Tries several poses, and judges which is upright. |
#
# ## Panoramas of points
#
# We take 4,096 points, which a network finds a little better than 1,024. They come in four **draws**, so that training can
# also show it just one, as a sparse scan would. A smaller cloud repeats its own points.
#
# With points in place of triangles there are no rays to cast. Each point simply falls into the cell of its height and its
# angle. A cell then has eight channels. The first is its farthest point's distance from the axis, which is Yin's depth, and the second
# is one minus its nearest point's distance. The other six count its points in six **shells** around the axis, so a panorama also sees what lies
# inside, such as a drawer or a shelf.

# %%
points = torch.from_numpy(surface_points(toy("chair", 1)))  # (4 draws, 1024, 3)
points = points.reshape(1, 4096, 3)
images = point_panoramas(points)[0]
tuple(images.shape)

# %% [markdown]
# **Predict:** in the panorama about $z$, which shells hold the chair's legs, and which its seat?

# %% jupyter={"source_hidden": true} tags=["hide-input"]
CHANNELS = ["farthest", "nearest", *(f"shell {k}" for k in range(1, 7))]


def draw(name, axis):
    drawn = point_panoramas(torch.from_numpy(surface_points(toy(name, 1), 4096, 1)))
    greys = (
        (drawn[0, "xyz".index(axis), :, None] / np.log(2))
        .clamp(0, 1)
        .expand(-1, 3, -1, -1)
    )
    return [pictures(greys.numpy(), CHANNELS, wide=True)]


explore(
    draw,
    "The eight channels of one panorama of a generated shape. Across is the angle, and up is along the axis. Shell 1 is the innermost.",
    name=Slider("shape", ["chair", "desk", "airplane"]),
    axis=Slider("about", list("xyz"), start="z"),
)

# %% [markdown]
# The legs stand at the corners, so they are four stripes in the outer shells. The seat reaches from the axis outward, so it is a level band in the inner ones.
#
# Drawing is so cheap that it happens inside the network, anew for each batch. So training can stretch, mirror, turn and thin the
# points first, and the network never meets the same picture twice.
#
# ## The network
#
# The three panoramas pass through the same five convolutions, as Yin's do. Then their maps are joined end to
# end, and a dense layer makes 192 features.

# %%
show_source(Compact.look)
print(f"{sum(each.numel() for each in Compact(classes=10).parameters()):,} weights")

# %% [markdown]
# ## Which way is up?
#
# A cube can rest on any of six faces and then take four **headings**, or turns about the vertical, which makes 24 poses. We could teach the network
# every class in every pose, but a small network has little room to spare. Instead it learns to tell when a shape is
# *not* upright. Its head has two scores for each class, such as "upright chair" and "fallen chair". In training, a third of the
# shapes are knocked over and given the second label.

# %% jupyter={"source_hidden": true} mystnb={"code_prompt_hide": "Hide how a batch is made", "code_prompt_show": "Show how a batch is made"} tags=["hide-cell"]
show_source(shaken)

# %% [markdown]
# To name a shape in an unknown pose, we rest it on each of the six sides in turn. Each try votes with its
# probabilities for the *upright* classes only, so a try that looks fallen has almost no say. This idea of judging the pose and
# the class together comes from RotationNet (Kanezaki, Matsushita and Nishida, 2018).
#
# **Predict:** for which of these shapes will more than one side get votes?

# %% jupyter={"source_hidden": true} tags=["hide-input"]
shipped = pretrained("modelnet10").network_


@torch.no_grad()
def draw(name):
    shape = toy(name, 1)
    found = shipped.vote(torch.from_numpy(surface_points(shape))[None], TIPS[None])
    photos = [
        render(Shape(shape.vertices @ tip.T, shape.faces)) for tip in TIPS.numpy()
    ]
    return [
        pictures(
            photos,
            [f"{share:.0%}" for share in found["share"][0]],
            columns=3,
            wide=True,
        )
    ]


explore(
    draw,
    "A generated shape on each of its six sides, with that side's share of the shipped ten-class model's vote.",
    name=Slider("shape", ["chair", "table", "bathtub", "dresser", "cube"]),
)

# %% [markdown]
# For box-like ones: slide to the cube. A cube is the same on every side, and a dresser on its side is nearly another dresser, or a night stand. That is why
# a model that is told which way is up does a little better.
#
# ### Any angle at all
#
# Six tries are enough only if the shape lies square with the axes. Most made things have large flat faces at right
# angles, so we look for the rotation $R$ that points the most surface along an axis. A **normal** is an arrow of length 1 that points
# straight out of the surface. With normals $n_i$ sampled by area, $R$ maximizes
#
# $$\sum_i \sum_{k=1}^{3} (R\,n_i)_k^8 .$$
#
# A normal that lies on an axis adds 1, and one that lies between two axes adds only $2 \times (1/\sqrt2)^8 = 1/8$.


# %% jupyter={"source_hidden": true} tags=["hide-input"]
def draw(degrees):
    shape = toy("chair", 1).normalized().rotated((1, 2, 3), degrees)
    squared = Shape(shape.vertices @ squaring_turn(shape).T, shape.faces)
    return [
        solid(shape, "As given", reach=1.4),
        solid(squared, "Squared with the axes", reach=1.4),
    ]


explore(
    draw,
    "Squaring leaves the chair in one of the 24 poses, not always upright. The vote does the rest.",
    degrees=Slider("rotation (degrees)", range(20, 181, 20), start=60),
)

# %% [markdown]
# ## Train it
#
# The rate rises for the first 15% of the steps and then falls to zero. The labels are **smoothed**: a tenth of each is spread over
# the other answers, so that the network gains nothing by growing ever more certain of its training shapes.

# %%
if FULL_RUN:
    run = reproduce(RECIPES["compact"], "modelnet10", out="runs")
else:
    run = reproduce(RECIPES["compact"].but(epochs=10), "toy", out=None, progress=False)

assert run.record["accuracy"] > 0.8
print(
    f"Test accuracy on {data_label(run.record)}: {run.record['accuracy']:.1%} just now"
)

# %% [markdown]
# ## On real ModelNet
#
# Here the model is told that $z$ is up, as the papers' models are. [The next chapter](own_shapes.ipynb) scores it
# on shapes in any pose. We set the aims before we began: on ModelNet10, half the better paper's
# error and PANORAMA-ENN's mAP; on ModelNet40, to pass PointNet. We chose the settings on training shapes only.
#
# > **A second look at the test split.** An earlier recipe, which saw 1,024 points at a time, scored 93.1% on ModelNet10's test split with
# > one seed; its record is in commit `f8ce5b5`. Having missed the aim, we tried two changes on held-out training shapes, with no record, and kept the one that
# > helped there: all 4,096 points. We report the final recipe, whichever way its test score went.

# %% jupyter={"source_hidden": true} tags=["remove-input"]
from shapecore.claims import aim_rows

recorded = find_records(experiment="compact")
table(
    accuracy_rows(recorded) + accuracy_rows([run.record]),
    "Our recorded runs, and in the last row the one from this chapter, with 95% intervals.",
)
table(
    aim_rows(recorded),
    "Our aims for compact. Each result is the mean of its seeds. Only the first run on ModelNet40 includes reading and sampling the files; the others found their points in the cache.",
)
first = recorded[0]
show(
    *training_curves(first),
    confusion(
        first["confusion"],
        first["data"]["classes"],
        "Test shapes, by true and predicted class",
    ),
    caption=f"The first seed on {data_label(first)}. The two losses cannot be compared: training has twenty "
    "labels, and validation only the ten upright ones.",
)
classes, mistakes = (
    first["data"]["classes"],
    np.array(first["confusion"]) * (1 - np.eye(10, dtype=int)),
)
pairs = [
    [classes.index(name) for name in pair]
    for pair in (("desk", "table"), ("dresser", "night_stand"))
]
within = sum(mistakes[np.ix_(pair, pair)].sum() for pair in pairs)
say(
    f"Of this run's {mistakes.sum()} mistakes, {within} are between desks and tables, or dressers and night stands."
)

# %% [markdown]
# In a few minutes it reaches the better paper's figure on each set, though its lead is within the noise. It misses our aims. On ModelNet10 the cause is those two pairs of classes.
# Real ones differ mainly in size and use, which the files do not show. Eight pairs of identical files even carry
# both labels of one of those pairs. The validation split scores higher than the test split, and is too small to tell close recipes apart. On ModelNet40 the accuracy is less than a point short. We have not tried a much wider network or a
# much longer schedule, for which the aims leave time.
#
# ## Knowing when it doesn't know
#
# A confidence is **calibrated** if, of the shapes that get 80%, about 80% are named rightly. We divide the scores by one number,
# the **temperature**, which is fitted on the validation split.
#
# That is no help with a stranger, since the probabilities must still add up to one. So we also compare a shape's features with
# each class's mean. If it is farther from them all than 95% of the validation shapes are, the model is **unsure**, and its
# probabilities are faded toward a guess.

# %% jupyter={"source_hidden": true} tags=["remove-input"]
measured = find_records(experiment="compact", kind="model")
curves = {}
for record in measured:
    found = record["conditions"]["one of the 24 poses"]["calibration"]
    enough = np.array(found["shapes"]) >= 10
    curves[record["model"]] = [
        100 * np.array(found[key])[enough] for key in ("confidence", "accuracy")
    ]
show(
    lines(
        curves | {"ideal": ([0, 100], [0, 100])}, "confidence (%)", "named rightly (%)"
    ),
    caption="The shipped models on their test shapes in one of the 24 poses, for each tenth of confidence that has ten shapes or more. Most shapes are in the top tenth, so the rest of a curve is noisy.",
)
strangers, known = (
    measured[0]["strangers"],
    measured[0]["conditions"]["one of the 24 poses"],
)
say(
    f"Shown {len(strangers['predictions'])} test shapes from ModelNet40's other thirty classes, the ten-class model "
    f"is unsure of {strangers['unsure']:.0%}, against {known['unsure']:.0%} of its own test shapes. The rest get a wrong name "
    "with no warning. Some are near relatives of its classes, such as benches, stools and wardrobes."
)

# %% [markdown]
# ## What to take away
#
# - Cheap pictures can be drawn anew at each step, which turns a few thousand shapes into endless variations.
# - To cope with pose, try a few poses and let the network judge which is right.
# - Confidence among known classes and distance from them are two different questions.
#
# ## Exercises
#
# **1.** Scale the points by 1,000 and list them backwards. Do the panoramas change? Would CNN-SVM's?

# %% jupyter={"source_hidden": true} mystnb={"code_prompt_hide": "Hide the solution", "code_prompt_show": "Show the solution"} tags=["hide-cell"]
changed = point_panoramas(1000 * points.flip(1))[0]
assert torch.isclose(changed, images, atol=1e-4).float().mean() > 0.999
say(
    "No: distances are in units of the shape's radius, and a maximum or a count ignores order. CNN-SVM's pictures also ignore "
    "scale, and even a reversal, but any other new order gives it new wires."
)

# %% [markdown]
# **2.** Lay each generated class on its back, and score the shipped model with `upright=True` and without.

# %% jupyter={"source_hidden": true} mystnb={"code_prompt_hide": "Hide the solution", "code_prompt_show": "Show the solution"} tags=["hide-cell"]
names = run.data.dataset.classes
fallen = [toy(name, k).rotated((1, 0, 0), 90) for name in names for k in range(3)]
scores = [
    pretrained("modelnet10", told).score(fallen, np.repeat(names, 3))
    for told in (True, False)
]
assert scores[0] < scores[1]
print(f"wrongly told that z is up: {scores[0]:.1%} just now")
print(f"left to find out:          {scores[1]:.1%} just now")

# %% [markdown]
# **3.** Why does `squaring_turn` use the eighth power, and not the square?

# %% jupyter={"source_hidden": true} mystnb={"code_prompt_hide": "Hide the solution", "code_prompt_show": "Show the solution"} tags=["hide-cell"]
normal = np.array([1.0, 0, 0])
for degrees in (0, 20, 45):
    turned = Shape(np.eye(3)).rotated((0, 0, 1), degrees).vertices.T @ normal
    print(
        f"{degrees:2}°: squares {np.sum(turned**2):.2f}, eighth powers {np.sum(turned**8):.2f}"
    )
say(
    "The squares of a unit vector's coordinates add up to 1 in every pose, so they cannot prefer one."
)
