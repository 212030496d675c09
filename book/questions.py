# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # The open questions
#
# Both papers make choices that they don't test, and end with things to try. Is the farthest hit really the best
# depth? Does the interpolation help? This chapter tests each on ModelNet10. After it you can say which choices matter, and
# tell an effect from noise. It takes about 30 minutes.
#
# ## How to test cheaply
#
# The papers' networks take up to hours a run, so we use stand-ins.
#
# - Where the question is about the **pictures**, an SVM learns from their raw pixels.
# - Where it is about the **network**, a miniature of Yin's learns from panoramas of 16 by 32, with three convolutions and a dense layer.
#   One study has a narrow copy of Hoang's instead.
#
# We take up to 200 training shapes of each class, and split them into five **folds**. Each fold is named by a model that learned from the
# other four. No test shape is used. The score is the mean of the classes' accuracies, so it cannot be compared with the previous chapter's.
#
# Each figure shows a variant's gain over the first row, with a 95% interval. **If the bar crosses zero, the dot is grey: we cannot tell.** A
# stand-in can mislead, so read these as evidence about the full networks, not proof.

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
    explore,
    heatmap,
    pictures,
    say,
    show,
    solid,
    study_effects,
)

# isort: split

# %%
import numpy as np

from shapecore import cloud_views, panoramas
from shapecore.records import find_records
from shapecore.scoring import effect
from shapecore.studies import changes
from shapecore.toys import toy

studies = {
    each["study"]: each for each in find_records("modelnet10", "studies", kind="")
}


# %% jupyter={"source_hidden": true} tags=["remove-input"]
def result(name, model, better=(), worse=()):
    """Show a study, and stop the book's build if the text's verdict no longer follows from it."""
    study = studies[name]
    effects = {label: effect(study, label) for label in study["variants"]}
    assert {k for k, (gain, half) in effects.items() if gain > half} == set(better)
    assert {k for k, (gain, half) in effects.items() if gain < -half} == set(worse)
    caption = f"The {model}, on {study['data']['train']:,} of ModelNet10's training meshes. Made by: {study['command']}"
    show(study_effects(study), caption=caption)


# %% [markdown]
# ## Yin's panoramas
#
# ### Farthest, nearest or mean depth?

# %% jupyter={"source_hidden": true} tags=["remove-input"]
result("depth", "pixel SVM", worse=["min"])

# %% [markdown]
# **Verdict: the paper chose well.** The nearest hit is worse, probably because it sees a model's insides, which differ from one modeller to
# the next. The mean is as good as the farthest.
#
# ### How fine a grid?
#
# **Predict:** the paper's grid has 65 by 160 cells. How far can it shrink before the accuracy falls? (The
# pixel SVM has 32 by 64 in the other studies, so that is the first row here.)


# %% jupyter={"source_hidden": true} tags=["hide-input"]
def draw(grid):
    score = studies["grid"]["variants"][grid]["class_accuracy"]
    image = panoramas(toy("chair", 1), *map(int, grid.split(" × ")))[2]
    return [heatmap(image, f"{grid}: {score:.1%}", "standardized depth", wide=True)]


explore(
    draw,
    "A generated chair's panorama about z, and the pixel SVM's score on ModelNet10 with that grid.",
    grid=Slider(
        "grid resolution",
        ["4 × 8", "8 × 16", "16 × 32", "32 × 64", "65 × 160"],
        "65 × 160",
    ),
)
result("grid", "pixel SVM", worse=["4 × 8", "8 × 16"])

# %% [markdown]
# **Verdict: 16 by 32 is enough for this model,** a twentieth of the cells. Furniture is told apart by its broad build. A network with finer classes to
# learn may use more.
#
# ### How many panoramas?

# %% jupyter={"source_hidden": true} tags=["remove-input"]
result("panoramas", "pixel SVM", worse=["one, about z", "two, about y and z"])

# %% [markdown]
# **Verdict: three.** The second brings most of the gain over DeepPano's one, and the third a little more. Another three, about slanted axes, add nothing that we can see.
#
# Yin also claims nearly the accuracy of MVCNN's twelve ordinary views, in about a quarter of the time. We give the miniature network twelve depth pictures of
# 24 by 24, about as many pixels each as a panorama has.

# %% jupyter={"source_hidden": true} tags=["remove-input"]
result("views", "miniature network")
ours, theirs = (
    each["seconds"]["model"] for each in studies["views"]["variants"].values()
)
say(
    f"Training and scoring took {ours:.0f} s with the panoramas and {theirs:.0f} s with the views: {ours / theirs:.0%} of the time."
)

# %% [markdown]
# **Verdict: the claim holds in miniature.** The accuracy is a tie, and the time goes roughly with the number of pictures.
#
# ## Yin's network
#
# ### Where should the views be blended?
#
# **Predict:** blend pooling forgets which view a feature came from. Does that help or hurt?

# %% jupyter={"source_hidden": true} tags=["remove-input"]
result(
    "blending", "miniature network", better=["after the dense layer", "concatenation"]
)

# %% [markdown]
# **Verdict: late is better, and not blending at all is best.** *Concatenation* lays the three views' maps end to end. ModelNet10's shapes all stand
# and face the same way, so it probably pays to know whether a feature was seen about $x$ or about $z$. It also gives the dense layer three
# times the weights.
#
# ### Square loss or cross-entropy?

# %% jupyter={"source_hidden": true} tags=["remove-input"]
result("loss", "miniature network")

# %% [markdown]
# **Verdict: no difference that we can see,** with an optimizer like Adam that adapts its steps. With plain SGD the
# [scale of the square loss](reference/departures.md) matters.
#
# ### What does a turned shape cost?
#
# Yin leaves the choice of axes open. A *heading* is a turn about the vertical. "In tests only" means that the model learned from upright shapes. In the last three rows all shapes come in a random pose.
# The last two then turn each to axes of its own: its **principal components**, the directions in which its surface spreads most and least, or
# the directions [that most of its surface faces](compact.ipynb).

# %% jupyter={"source_hidden": true} tags=["remove-input"]
result("turning", "pixel SVM", worse=list(studies["turning"]["variants"])[1:])

# %% [markdown]
# **Verdict: pose matters more than any other choice in Yin's method.** A model that has seen only upright shapes is reduced to guessing. Principal components
# win most of that back, but not all: they cannot tell a tall cupboard from a long one lying down.
#
# ## Hoang's pictures and classifier
#
# ### Does the interpolation help?
#
# **Predict:** rank these four inputs.

# %% jupyter={"source_hidden": true} tags=["hide-input"]
chair = toy("chair", 1)
inputs = {
    "interpolated": cloud_views(chair),
    "bare vertices": cloud_views(chair, between=0),
    "by area": cloud_views(changes.points_of(chair, 16384)),
    "shuffled": cloud_views(changes.shuffled(chair)),
}
show(
    pictures([each[:3] ** 0.4 for each in inputs.values()], list(inputs), wide=True),
    caption="The first of a generated chair's four pictures, made four ways and brightened.",
)
result(
    "interpolation",
    "pixel SVM",
    ["16,384 points by area"],
    ["bare vertices", "shuffled", "shuffled, in tests only"],
)

# %% [markdown]
# **Verdict: it beats bare vertices by far, and loses to sampling by area.** It also ties the model to the order of the vertices: files
# from a program that reorders them would cost about as much as no interpolation at all.
#
# ### Could other training close our gap?
#
# [Our CNN-SVM falls short](cnn_svm.ipynb) of the paper, which leaves much of its training open. To try other readings we give its
# last convolution 32 filters in place of 512, and make up for that with 16 times the rate. It trains for 10 epochs, and then the SVM
# takes over. "Faster, longer, with decay" stands for the paper's hours on a GPU: ten times that rate again, for 30 epochs, with MATLAB's default
# weight decay.
#
# **Predict:** how much is lost if the four convolutions are never trained at all?

# %% jupyter={"source_hidden": true} tags=["remove-input"]
result("training", "narrow CNN-SVM", better=["16,384 points by area"])

# %% [markdown]
# **Verdict: no, and random convolutions do as well as trained ones.** They serve only to spread the picture over many maps, from which
# the dense layer learns. No reading of the training moves the score by enough to tell.
#
# A change of picture does. Sampling by area gains most of what we lack, so the picture could explain much of the gap. But the paper clearly
# describes the wires, so we don't change them and call the result its method.
#
# ### Does the SVM beat the softmax?

# %% jupyter={"source_hidden": true} tags=["remove-input"]
result("classifier", "miniature network")

# %% [markdown]
# **Verdict: not by enough to tell,** on the same features. [The full network](results.ipynb) agrees on ModelNet10. On ModelNet40's points, its SVM is clearly ahead.
#
# ### Does oversampling help rare classes?
#
# Hoang suggests it as future work. We leave every second class only a fifth of its training shapes. **Oversampling** then repeats those until the classes
# are as large as before.

# %% jupyter={"source_hidden": true} tags=["remove-input"]
result("oversampling", "miniature network", better=["oversampled"])
for label, each in studies["oversampling"]["variants"].items():
    right = np.diag(each["confusion"]) / np.sum(each["confusion"], axis=1)
    say(
        f"{label.capitalize()}: {right[1::2].mean():.1%} on the rare classes, {right[::2].mean():.1%} on the others."
    )

# %% [markdown]
# **Verdict: a little.** The oversampled network also takes more steps in its eight epochs, which may be part of the gain.
#
# ## Points and scans
#
# ### What do 1,024 points cost?
#
# We have ModelNet40 only as 1,024 points a shape. This study, and the second row of the next, show what that costs on ModelNet10, where we have both.

# %% jupyter={"source_hidden": true} tags=["remove-input"]
result("points", "pixel SVM", worse=["panoramas of 128 points"])

# %% [markdown]
# **Verdict: nothing that we can see,** for either paper's pictures. Classes with finer parts than furniture may lose more.
#
# ### Does CNN-SVM's input suit LIDAR?
#
# Hoang says so. But a scanner gives few and noisy points, and only from the side that faces it.

# %% jupyter={"source_hidden": true} tags=["hide-input"]
scans = {
    "1,024 points": changes.points_of(chair),
    "128 points": changes.points_of(chair, 128),
    "3% noise": changes.points_of(chair, noise=0.03),
    "one-sided": changes.scanned(chair),
}
explore(
    lambda kind: [
        solid(scans[kind].normalized(), kind, reach=1.1),
        pictures(
            cloud_views(scans[kind]).reshape(4, 3, 32, 32) ** 0.4,
            ["0°", "90°", "180°", "270°"],
            columns=2,
        ),
    ],
    "A generated chair as each kind of cloud, and its four pictures, brightened. Noise is a share of the longest side.",
    kind=Slider("cloud", list(scans)),
)
result(
    "scans",
    "pixel SVM on Hoang's pictures",
    worse=["128 points", "one-sided scans", "scans, in tests only"],
)

# %% [markdown]
# **Verdict: only if it is trained on scans.** Then noise and a missing side cost little, though very few points cost a lot. A model trained on meshes
# can do no more than guess. Our scans are simulated: each holds one object, upright and facing the usual way, which a real one would not.
#
# ## What to take away
#
# - The large effects come from the input: its pose, how it was sampled, and whether tests resemble training.
# - Yin's three views earn their place. Blend pooling costs a little here, and Hoang's SVM adds nothing that we can measure.
# - With nearly forty comparisons at 95%, expect one or two to look real by chance. Trust the large effects.
#
# ## Exercises
#
# **1.** Two models differ by one point on these shapes. Each one's own 95% interval is more than a point either way. How can the figures above still tell some
# such pairs apart? Count the shapes on which two and three panoramas disagree.

# %% jupyter={"source_hidden": true} mystnb={"code_prompt_hide": "Hide the solution", "code_prompt_show": "Show the solution"} tags=["hide-cell"]
three, two = (
    np.array(list(studies["panoramas"]["variants"][label]["right"]), int)
    for label in ("three", "two, about y and z")
)
print(
    f"right only with three: {np.sum(three > two)}; only with two: {np.sum(two > three)}; alike: {np.sum(two == three)}"
)
say(
    "Both models met the same shapes, and the hard ones are hard for both. Only the few on which they disagree add noise to the difference."
)

# %% [markdown]
# **2.** Run a study of your own on the generated shapes: does a panorama need to be standardized?

# %% jupyter={"source_hidden": true} mystnb={"code_prompt_hide": "Hide the solution", "code_prompt_show": "Show the solution"} tags=["hide-cell"]
from shapecore.studies.models import pixel_svm
from shapecore.toys import toy_set

names, shapes = zip(
    *((label, shape) for _, label, split, shape in toy_set() if split == "train"),
    strict=True,
)
labels = np.unique(names, return_inverse=True)[1]
for standardize in (True, False):
    images = np.array(
        [panoramas(each, 16, 32, standardize=standardize) for each in shapes]
    )
    print(
        f"standardize={standardize}: {np.mean(pixel_svm(images, images, labels) == labels):.1%} just now"
    )
say(
    "Raw depths keep the size, which is a fair clue here because the generated shapes share one unit. ModelNet's files do not, and "
    "nor will yours."
)
