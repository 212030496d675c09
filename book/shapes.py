# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Meshes, point clouds and ModelNet
#
# What is in a 3D file, and why can't a network just read it? After this chapter you can load a shape,
# turn a mesh into a point cloud, and say what the benchmark in both papers does and does not measure.
# It takes about 20 minutes.
#
# ## A mesh is two arrays
#
# `vertices` has a row of $x, y, z$ for each corner. `faces` has a row for each triangle, holding three
# row numbers of `vertices`. In this book $z$ always points up.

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
    solid,
    trace_3d,
)

# isort: split

# %%
import numpy as np

import shapecore
from shapecore.toys import FURNITURE, toy

cube = toy("cube")
print(cube)
print("the first face uses vertices", cube.faces[0], "which lie at")
print(cube.vertices[cube.faces[0]])

# %% [markdown]
# A file holds little more than that. Here is a whole pyramid in OFF, the format of ModelNet: the counts
# of vertices, faces and edges (the last is usually left at 0), then the vertices, then the faces. Each
# face starts with its number of corners, and `load` cuts the square base into two triangles.

# %%
from pathlib import Path
from tempfile import TemporaryDirectory

PYRAMID = """OFF
5 5 0
0 0 0
2 0 0
2 2 0
0 2 0
1 1 2
4 3 2 1 0
3 0 1 4
3 1 2 4
3 2 3 4
3 3 0 4
"""
with TemporaryDirectory() as folder:
    file = Path(folder, "pyramid.off")
    file.write_text(PYRAMID)
    pyramid = shapecore.load(file)
pyramid

# %% [markdown]
# `load` also reads [OBJ, STL, PLY, glTF and tables of points](reference/files.md). Wherever this book
# says `toy("chair", 1)`, which generates chair number 1, you can put `shapecore.load("my_file.stl")`
# instead. If your shape arrives lying down, add `up="y"`.
#
# ## Vertices are not the surface
#
# A **point cloud** is points with no faces. A laser scanner gives you one. You could also get one from a
# mesh by throwing its faces away.
#
# **Predict:** if only the vertices of this table are kept, will you still see its top?

# %% jupyter={"source_hidden": true} tags=["hide-input"]
desk = toy("table", 1)
corners = desk.vertices[desk.faces[:, [0, 1, 2, 0]]]
edges = np.concatenate(
    [corners, np.full((len(corners), 1, 3), np.nan)], axis=1
).reshape(-1, 3)
forms = {
    "faces": solid(desk, str(desk), [trace_3d(edges, "#555555", size=2)]),
    "vertices": solid(shapecore.Shape(desk.vertices), f"{len(desk.vertices)} vertices"),
    **{
        f"{n:,} points": solid(desk.sample(n), f"{n:,} points sampled by area")
        for n in (256, 1024, 4096)
    },
}
explore(
    lambda form: [forms[form]],
    "A table in five forms. Drag to turn it.",
    form=Slider("form", list(forms)),
)

# %% [markdown]
# The top vanishes. A flat surface needs only its corners, so vertices gather where a shape bends, not
# where its surface is. `shape.sample(n)` mends this: it picks faces in proportion to their area, then a
# random point in each. CNN-SVM mends it in [another, stranger way](clouds.ipynb).
#
# We now have three reasons not to feed the arrays to an ordinary network. Their length differs from
# shape to shape. Their order is arbitrary. And one surface can be cut into triangles in endless ways.
# A **projection**, which is any way of turning the shape into pictures, can be free of all three.
#
# ## ModelNet
#
# Both papers are measured on ModelNet (Wu et al., 2015), a collection of CAD models sorted into classes.
# **ModelNet10** has 3,991 training and 908 test shapes in ten classes of furniture, all upright and
# facing the same way. **ModelNet40** has 9,843 and 2,468 in forty classes, which face any way.
# All are clean, complete models. A score on them says little about scans, noise or a cluttered room.
#
# ![Seven shapes from each class of ModelNet10](_static/modelnet10.png)
#
# *The first seven test shapes of each class of ModelNet10.*
#
# Compare the desks with the tables, and the dressers with the night stands. Both methods discard a
# shape's size, so could you sort those without a mistake? Expect most errors there.
#
# The classes are also far from equal in size, as Hoang's Table 2 shows.

# %% jupyter={"source_hidden": true} tags=["hide-input"]
from shapecore.published import MODELNET40_SIZES

ranked = sorted(MODELNET40_SIZES.items(), key=lambda pair: -pair[1])
halves = [
    bars(dict(ranked[:20]), "shapes", "The larger twenty"),
    bars(dict(ranked[20:]), "shapes", "The smaller twenty"),
]
for half in halves:
    half["layout"]["xaxis"]["range"] = [0, 1050]
show(
    *halves,
    caption="Shapes in each class of ModelNet40, training and test together. Source: Hoang et al. 2020, Table 2.",
)

# %% [markdown]
# So there are two ways to score a classifier. **Accuracy** is the share of shapes that it gets right.
# **Class-mean accuracy** scores each class and averages those, so that bowls count as much as chairs.
#
# ## Three splits
#
# A network learns from the **training** split. Its settings, such as when to stop, must be chosen on
# other shapes. If those were the **test** shapes, the final score would flatter it. ModelNet has no third
# split, so we hold out a **validation** split from the training shapes, with equally many of each class.
#
# ModelNet may not be redistributed, and takes a while to train on. The chapters therefore run on generated
# furniture in the same ten classes, and show recorded runs for the real thing. Those used a copy of
# ModelNet10 without its 72 largest files.

# %%
from shapecore.datasets import open_dataset

print(open_dataset("toy"))  # open_dataset("modelnet10") downloads the real one, 473 MB

# %% jupyter={"source_hidden": true} tags=["hide-input"]
explore(
    lambda seed: [
        pictures(
            [render(toy(name, seed), 96) for name in FURNITURE],
            list(FURNITURE),
            columns=5,
            wide=True,
        )
    ],
    "Generated furniture. These shapes are not from ModelNet.",
    seed=Slider("seed", range(8)),
)

# %% [markdown]
# ## What to take away
#
# - A mesh is vertices and faces. Its vertices alone can be a poor sample of its surface.
# - Projection turns lists of any length and order into grids of one size.
# - Settings are chosen on the validation split, and the test split is scored once, at the end.
#
# ## Exercises
#
# **1.** Work out the pyramid's surface area on paper, then check it against `pyramid.areas()`.

# %% jupyter={"source_hidden": true} mystnb={"code_prompt_hide": "Hide the solution", "code_prompt_show": "Show the solution"} tags=["hide-cell"]
by_hand = 2 * 2 + 4 * (
    2 * np.sqrt(1**2 + 2**2) / 2
)  # the base, and four sides of slant height √5
assert np.isclose(pyramid.areas().sum(), by_hand)
print(f"{by_hand:.3f}")

# %% [markdown]
# **2.** Where is the "centre" of `toy("table", 1)`? Compare the height of its mean vertex with the mean
# height of 10,000 sampled points. Which would change if each leg were cut into a thousand triangles?

# %% jupyter={"source_hidden": true} mystnb={"code_prompt_hide": "Hide the solution", "code_prompt_show": "Show the solution"} tags=["hide-cell"]
shape = toy("table", 1)
print(
    f"mean vertex: {shape.vertices[:, 2].mean():.2f} m, mean point: {shape.sample(10_000).vertices[:, 2].mean():.2f} m"
)
say(
    "Only the mean vertex would. The mean point depends on the surface alone, so the next chapter uses that centre."
)

# %% [markdown]
# **3.** A classifier is perfect on the larger twenty classes of ModelNet40 and always wrong on the
# others. What are its accuracy and its class-mean accuracy, over all the shapes?

# %% jupyter={"source_hidden": true} mystnb={"code_prompt_hide": "Hide the solution", "code_prompt_show": "Show the solution"} tags=["hide-cell"]
sizes = np.sort(list(MODELNET40_SIZES.values()))
print(f"accuracy {sizes[20:].sum() / sizes.sum():.0%}, class mean {20 / 40:.0%}")
