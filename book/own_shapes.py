# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Your own shapes
#
# ModelNet's files are tidy: all stand upright, in one format. Yours come in millimetres or inches, far from
# the origin, and lying on their backs. After this chapter you can name such shapes, search a folder for
# look-alikes, and train on classes of your own. It takes about 20 minutes, and needs no other chapter.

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
    explore,
    pictures,
    render,
    say,
    show,
    table,
    upload,
)
from shapecore.records import find_records
from shapecore.tables import model_rows

# isort: split

# %% [markdown]
# ## Name a shape
#
# Two trained models come with the library: `"modelnet10"` knows ten kinds of furniture, and `"modelnet40"` adds
# thirty things such as cars, cups and guitars. Both are [our own network](compact.ipynb), not the papers'.
#
# To stand in for your file, we generate a chair, knock it over, make it a thousand times larger and save it as STL.

# %%
import tempfile
from pathlib import Path

import numpy as np
import trimesh

import shapecore
from shapecore.toys import toy

scratch = tempfile.TemporaryDirectory()
folder = Path(scratch.name)


def save(shape, name):
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    trimesh.Trimesh(1000 * shape.vertices + 50, shape.faces).export(folder / name)
    return folder / name


mystery = save(toy("chair", 3).rotated((1, 2, 0), 110), "mystery.stl")

model = shapecore.pretrained("modelnet10")
model.predict([mystery]).tolist()

# %% [markdown]
# `predict` takes paths, `Shape`s or arrays of points, as scikit-learn's classifiers take rows. The commands
# take files or whole folders. This chapter's are in the temporary `folder`, so try them there, or on your own:
#
# ```bash
# shapecore classify mystery.stl
# shapecore classify scans/ --model modelnet40 --json
# ```
#
# `examine` tells more: the confidence, whether the model is **unsure**, and the turn that stands the shape up.

# %%
[verdict] = model.examine([mystery])
print(f"{verdict.label}, {verdict.confidence:.1%} just now; unsure: {verdict.unsure}")

# %% [markdown]
# **Predict:** a classifier must share 100% among its classes. What will this one say about a ball?


# %% jupyter={"source_hidden": true} tags=["hide-input"]
def panels(shape, model):
    [verdict] = model.examine([shape])
    stood = shapecore.Shape(shape.normalized().vertices @ verdict.turn.T, shape.faces)
    best = np.argsort(-verdict.probabilities)[:4]
    chances = dict(
        zip(
            model.classes_[best],
            (100 * verdict.probabilities[best]).round(),
            strict=True,
        )
    )
    title = f"Unsure; nearest is {verdict.label}" if verdict.unsure else verdict.label
    return [
        pictures(
            [render(shape, 160), render(stood, 160)],
            ["as given", "stood up"],
            columns=2,
        ),
        bars(chances, "probability (%)", title),
    ]


assert model.examine([toy("sphere")])[0].unsure
explore(
    lambda name: panels(toy(name, 3).rotated((1, 2, 0), 110), model),
    "The ten-class model on generated shapes that were knocked over.",
    name=Slider("shape", ["chair", "sofa", "toilet", "monitor", "airplane", "sphere"]),
)

# %% [markdown]
# Slide to the sphere. The model is unsure: the ball's **features**, the numbers that the network computes before it
# names a shape, are far from those of every class, so the probabilities are faded toward
# a guess. [The previous chapter](compact.ipynb) explains how, and shows how often this works.
#
# ## Try your own
#
# Choose one or more [meshes or point clouds](reference/files.md). They go only to the machine that runs this notebook.

# %%
forty = shapecore.pretrained("modelnet40")
upload(lambda shape, name: show(*panels(shape, forty), caption=name))

# %% [markdown]
# To see what the two papers' methods would make of a file, run `shapecore project mystery.stl --out mystery.png`.
#
# ## How far can you trust it?
#
# We took ModelNet's test shapes, gave each a random size, place, vertex order and pose, and saved it as a file. Only the
# one-sided scans, which hold just the points that a scanner sees from one place, were left upright.
# "The 24 poses" are those that quarter turns reach, as when a program takes another axis for up.

# %% jupyter={"source_hidden": true} tags=["remove-input"]
table(
    model_rows(find_records(experiment="compact", kind="model")),
    "The shipped models, with 95% intervals. modelnet10 is scored on 899 of ModelNet10's 908 test meshes, and "
    "modelnet40 on ModelNet40's test shapes as 1,024 points. The calibration gap is the mean difference between "
    "confidence and accuracy, and mAP scores a search among the test shapes: 100% if each lists the "
    "query's class first. Made by: make models",
)

# %% [markdown]
# Our aim for the first row was 92%, and it falls just short. Note also the one-sided scans. The models have seen only whole objects, alone, with no floor or wall. Cut the
# object out of a scene first, and expect little from a scan of one side.
#
# ## Find look-alikes
#
# `search` ranks a folder by the distance between the network's features, so it needs no labels. Here is a small
# collection, with each shape turned at random.

# %%
from shapecore.search import search

random = np.random.default_rng(0)
for name in ("airplane", "bed", "car", "chair", "table"):
    for k in range(10, 14):
        turned = toy(name, k).rotated(random.normal(size=3), random.uniform(90, 270))
        save(turned, f"collection/{name}_{k}.stl")

found = search(mystery, folder / "collection", top=3)
sorted(path.name for path in found.matches)  # `matches` gives each one's distance


# %% jupyter={"source_hidden": true} tags=["hide-input"]
def draw(name):
    query = save(toy(name, 3), "query.stl")
    matches = search(query, folder / "collection", top=7).matches
    photos = [render(shapecore.load(path)) for path in [query, *matches]]
    labels = ["query", *(f"{distance:.2f}" for distance in matches.values())]
    return [pictures(photos, labels, wide=True)]


explore(
    draw,
    "A query, and the seven nearest of the collection with their distances. It holds four of each kind.",
    name=Slider("query", ["airplane", "bed", "car", "chair", "table"]),
)

# %% [markdown]
# The nearest are of the query's kind, and the distance then jumps. It is not perfect: one of the four chairs is so unlike
# ModelNet's that the model does not see a chair in it. From a terminal:
#
# ```bash
# shapecore search mystery.stl --in collection/ --top 3
# ```
#
# Each file's features are stored by its content, so the next search runs the network only on new or changed files.
#
# ## Train on your own classes
#
# Put each class in a folder of its own, with its shapes standing the same way up if you can. Aim for twenty or
# more in each. These three classes are no part of ModelNet10.

# %%
from shapecore.experiments import reproduce
from shapecore.recipes import RECIPES

for k in range(20):
    save(toy("airplane", k), f"mine/airplane/{k}.stl")
    save(toy("car", k), f"mine/car/{k}.stl")
    ring = toy("torus")
    stretched = shapecore.Shape(ring.vertices * random.uniform(0.7, 1.3, 3), ring.faces)
    save(stretched, f"mine/ring/{k}.stl")

recipe = RECIPES["compact"].but(epochs=10)  # a short schedule, to save you the wait
run = reproduce(recipe, folder / "mine", out=folder / "runs", progress=False)
assert run.record["accuracy"] > 0.8
print(
    f"On {run.record['data']['test']} shapes set aside: {run.record['accuracy']:.1%} just now"
)

mine = shapecore.pretrained(folder / "runs")
mine.predict([toy("car", 99).rotated((1, 0, 0), 90)]).tolist()

# %% [markdown]
# A fifth of each class was set aside as a test split, since the folder had none. From a terminal:
#
# ```bash
# shapecore reproduce compact --dataset mine/
# shapecore classify new.stl --model runs/mine/compact/seed0.safetensors
# ```
#
# For shapes in memory there is `shapecore.ShapeClassifier().fit(shapes, labels)`, which also works in
# scikit-learn's pipelines and cross-validation.
#
# ## What to take away
#
# - `classify` needs no units and no up axis, but it does need a whole object of a class that it knows.
# - "Unsure" catches many shapes of other classes, not all. A confident answer is no proof that the right class is on the list.
# - `search` needs no labels, and `reproduce compact` turns class folders into a model.
#
# ## Exercises
#
# **1.** How few points does the model need to recognise the chair? Try 8, 32, 128 and 1,024.

# %% jupyter={"source_hidden": true} mystnb={"code_prompt_hide": "Hide the solution", "code_prompt_show": "Show the solution"} tags=["hide-cell"]
clouds = {count: toy("chair", 3).sample(count) for count in (8, 32, 128, 1024)}
chair = list(model.classes_).index("chair")
chances = 100 * model.predict_proba(clouds.values())[:, chair]
assert chances[0] < 50 < chances[-1]
show(
    bars(
        dict(zip(map(str, clouds), chances.round(), strict=True)),
        "probability of chair (%)",
    ),
    caption="The chair, by its number of points. The model has seen no fewer than 1,024.",
)

# %% [markdown]
# **2.** You have only two examples of each class, too few to train a network. Make a classifier from the
# features that `forty.transform` gives.

# %% jupyter={"source_hidden": true} mystnb={"code_prompt_hide": "Hide the solution", "code_prompt_show": "Show the solution"} tags=["hide-cell"]
from sklearn.neighbors import KNeighborsClassifier

names = ["airplane", "car", "sofa"]
known = forty.transform([toy(name, k) for name in names for k in (0, 1)])
unknown = forty.transform([toy(name, 50) for name in names])
neighbour = KNeighborsClassifier(1).fit(known, np.repeat(names, 2))
assert neighbour.predict(unknown).tolist() == names
say("Give each new shape the label of its nearest example. Nothing is trained.")
