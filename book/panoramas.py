# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # From mesh to panorama
#
# A camera sees one side of a shape. Can one image show every side at once? Yin et al. wrap the image
# around the shape. After this chapter you can make such a panorama, read one, and say what it cannot see.
# It takes about 40 minutes.
#
# ## The idea
#
# Push a skewer through the shape. From each height on the skewer, look outward in every direction, and
# note how far away the surface is. Height and direction are two numbers, so the distances form an image.
# The paper's section 3 does this in six steps, which we follow for a skewer along $z$.
#
# ### Steps 1 to 3: the centre, the axis and the cylinder
#
# The centre $C$ is the mean of the triangles' centres $c_k$, each weighted by its area $A_k$:
#
# $$C = \frac{\sum_k A_k\, c_k}{\sum_k A_k}.$$
#
# The axis runs through $C$, and the image lies on a cylinder about that axis which encloses the shape.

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
    lines,
    say,
    show,
    show_source,
    solid,
    trace_3d,
)

# isort: split

# %%
import numpy as np

from shapecore import panoramas
from shapecore.toys import toy

chair = toy("chair", 1)
areas = chair.areas()
centres = chair.vertices[chair.faces].mean(axis=1)  # (faces, 3)
centre = areas @ centres / areas.sum()
assert np.allclose(centre, chair.extent()[0])  # the library's own
print("The centre is at", centre.round(2) + 0, "metres.")

# %% [markdown]
# > **Our reading.** We make the cylinder exactly as tall as the shape, and measure depth from the axis.
# > The cylinder's radius then has no effect.
#
# ### Step 4: the grid
#
# The cylinder is divided into $M$ rows and $N$ columns; we use 65 by 160. Row $j$ lies at height
# $h_j$, counted from the top of a shape of height $H$. Column $i$ looks in the direction $\theta_i$,
# measured from the $x$ axis toward $y$:
#
# $$h_j = \text{top} - \left(j + \tfrac12\right)\frac{H}{M},$$
#
# $$\theta_i = \left(i + \tfrac12\right)\frac{360^\circ}{N}.$$
#
# > **Our reading.** The paper casts its rays on a grid of 80 to 254 a side, then resizes the image to 65 by
# > 160. We cast them at that size directly.
#
# ### Step 5: one ray for each cell
#
# Each cell sends a level ray outward from the axis. The ray may cross the surface several times, and the
# cell keeps the distance to the **farthest** crossing. A ray that hits nothing gives 0. In the code,
# `ray_hits` returns the distances of one ray's crossings.

# %% jupyter={"source_hidden": true} tags=["remove-input"]
from shapecore.projection.literal import cast_rays

show_source(cast_rays)

# %% [markdown]
# In the pictures, bright means far and the darkest colour means a miss.
#
# **Predict:** the chair faces $-y$, which is 270°. What will the rays of a row through its legs find? Move
# the slider down the chair to check.

# %% jupyter={"source_hidden": true} tags=["hide-input"]
from shapecore import Shape

image = panoramas(chair, standardize=False)[2]
_, low, high = chair.extent()
centred, angles = (
    Shape(chair.vertices - centre, chair.faces),
    np.radians((np.arange(160) + 0.5) * 360 / 160),
)
outward = np.stack([np.cos(angles), np.sin(angles), 0 * angles], axis=1)
top, bottom, gap = high[2] - centre[2], low[2] - centre[2], np.full((1, 3), np.nan)


def ring(height):
    return np.vstack([0.45 * outward, 0.45 * outward[:1], gap]) + np.array(
        [0, 0, height]
    )


def draw(row):
    origin = np.array([0, 0, top - (row + 0.5) * (top - bottom) / 65])
    ends = origin + image[row, :, None] * outward
    rays = np.concatenate([[origin, end, gap[0]] for end in ends[::2]])
    cage = np.vstack(
        [ring(top), ring(bottom), ring(origin[2]), [[0, 0, top], [0, 0, bottom]]]
    )
    unrolled = heatmap(image, "The unrolled cylinder", "depth (m)", wide=True)
    unrolled["layout"]["shapes"] = [
        {
            "type": "line",
            "x0": 0,
            "x1": 360,
            "y0": row,
            "y1": row,
            "line": {"color": "#E69F00"},
        }
    ]
    return [
        solid(
            centred,
            "The cylinder and one row's rays",
            [trace_3d(cage, "#999999", size=2), trace_3d(rays)],
            opacity=0.55,
        ),
        lines(
            {"": (np.degrees(angles), image[row])},
            "angle (degrees)",
            "depth (m)",
            f"Row {row}",
            range=[0, 0.45],
        ),
        unrolled,
    ]


explore(
    draw,
    "Each row of the panorama is one slice of the chair. Every second ray is drawn.",
    row=Slider("row", range(1, 65, 3), 13),
)

# %% [markdown]
# Four narrow peaks, one for each leg. The backrest pulls the centre toward itself, so the front legs are
# farther from the axis, and look brighter and narrower. Higher up, the seat fills its rows all the way round. Above it are the arms,
# around 0° and 180°, and the backrest, around 90°.
#
# ### Step 6: unroll and standardize
#
# The cylinder is cut open at 0° and laid flat. Last, the image $D$ has its own mean taken away and is
# divided by its own standard deviation:
#
# $$\hat D = \frac{D - \operatorname{mean}(D)}{\operatorname{std}(D)}.$$
#
# The centre removed the shape's position, and this removes its size. One call does all six steps, about
# each of $x$, $y$ and $z$.

# %%
images = panoramas(chair)
print(images.shape, f"with deviation {images[2].std():.2f}")

# %% [markdown]
# ## Shapes whose answer we know
#
# **Predict** the panoramas of a cylinder, a cone, a sphere and a cube before you look.


# %% jupyter={"source_hidden": true} tags=["hide-input"]
def draw(name):
    shape = toy(name)
    return [
        solid(shape),
        heatmap(
            panoramas(shape, standardize=False)[2],
            "About z, not standardized",
            limits=(0, 1.42),
        ),
    ]


explore(
    draw,
    "Solids and their panoramas.",
    name=Slider("solid", ["cylinder", "cone", "sphere", "cube"]),
)

# %% [markdown]
# The cylinder is equally far away everywhere, so its panorama is flat. The cone's radius grows steadily
# downward, and the sphere's is $\sqrt{1 - h^2}$. The cube has four bright stripes where its edges stand
# $\sqrt2$ from the axis. We can hold the code to that last one exactly:

# %%
theta = 2 * np.pi * (np.arange(160) + 0.5) / 160
expected = 1 / np.maximum(abs(np.cos(theta)), abs(np.sin(theta)))
assert np.allclose(panoramas(toy("cube"), standardize=False)[2], expected)

# %% [markdown]
# ## How fine a grid?
#
# A ray has no thickness, so anything that fits between two rays can be missed altogether.
#
# **Predict:** as the grid gets coarser, which part of the chair goes first?

# %%
explore(
    lambda rows: [
        heatmap(
            panoramas(chair, rows, rows * 160 // 65)[2],
            f"{rows} × {rows * 160 // 65}",
            "standardized depth",
        )
    ],
    "The chair's panorama on grids from coarse to fine.",
    rows=Slider(
        "grid resolution (rows)", [4, 6, 8, 12, 16, 24, 32, 48, 65, 96, 130], start=65
    ),
)

# %% [markdown]
# Whatever is thinner than the gap between two rays comes and goes by luck: first the arms, then legs, and
# on the coarsest grids even the seat. In the other direction, more than 65 rows show little that is new.
#
# ## Turning the shape
#
# **Predict:** what happens to the panorama about $z$ when the chair turns about $z$? And to the one
# about $x$?


# %% jupyter={"source_hidden": true} tags=["hide-input"]
def draw(degrees):
    turned = centred.rotated((0, 0, 1), degrees)
    about_x, _, about_z = panoramas(turned, standardize=False)
    return [
        solid(turned, f"Turned by {degrees}°", reach=0.6),
        heatmap(about_x, "About x", "depth (m)", (0, 0.6)),
        heatmap(about_z, "About z", "depth (m)", (0, 0.6), wide=True),
    ]


explore(
    draw,
    "A turn about z, seen in two of the panoramas.",
    degrees=Slider("rotation (degrees)", range(0, 360, 18)),
)

# %% [markdown]
# The panorama about $z$ only slides sideways, wrapping round at the edge. Turning the shape by $\alpha$
# moves what lay at $\theta$ to $\theta + \alpha$, at the same height and depth. A quarter turn is 40
# columns:

# %%
turned = panoramas(chair.rotated((0, 0, 1), 90))
assert np.allclose(turned[2], np.roll(images[2], 40, axis=1), atol=1e-4)

# %% [markdown]
# That is the attraction of panoramas: a convolution finds a pattern wherever it has slid to. But the
# layers that follow do notice where it is, and the panorama about $x$ changes its whole pattern. So we
# expect the method to know only the poses that it was trained on, and [the next chapter](depthpano.ipynb)
# tests that. The paper's conclusion says that the choice of axes can influence its results.
#
# ## Three views
#
# Level rays never strike a level surface. The panorama about $z$ sees the rim of a table, but cannot tell a
# solid top from an empty frame. An engineer's drawing solves this with three views, and so does the paper.
#
# To read the other two, picture the skewer. About $x$ it runs from one side of the chair to the other, so
# the top and bottom rows are the two arms, 90° looks up and 270° looks down. About $y$ it runs from back to
# front, so the first rows are the backrest, 0° looks up and 180° looks down.


# %% jupyter={"source_hidden": true} tags=["hide-input"]
def draw(name):
    shape = toy(name, 1)
    return [
        solid(shape),
        *(
            heatmap(each, f"About {axis}", "standardized depth")
            for axis, each in zip("xyz", panoramas(shape), strict=True)
        ),
    ]


explore(
    draw,
    "Three panoramas of generated shapes; the airplane is our version of Yin's Figure 3. The angle runs from y "
    "toward z for the panorama about x, and from z toward x for the one about y.",
    name=Slider("shape", ["chair", "table", "bathtub", "sofa", "car", "airplane"]),
)

# %% [markdown]
# ![Five ModelNet10 shapes and their panoramas](_static/modelnet10-panoramas.png)
#
# *Real ModelNet10 shapes and their panoramas about $x$, $y$ and $z$: our version of Yin's Figure 4.*
#
# ## Farthest, nearest or mean?
#
# The paper keeps the farthest crossing, and leaves open whether the nearest or the mean would do better.
#
# **Predict:** which rule shows the hollow of a built-in bathtub?

# %% jupyter={"source_hidden": true} tags=["hide-input"]
tub = toy("bathtub", 2)
explore(
    lambda depth: [
        solid(tub),
        heatmap(
            panoramas(tub, depth=depth, standardize=False)[2],
            f'depth="{depth}"',
            "depth (m)",
            (0, 1),
        ),
    ],
    "Three depth rules on one bathtub.",
    depth=Slider("depth rule", ["max", "mean", "min"]),
)

# %% [markdown]
# The nearest does: the axis stands in the water, so each ray meets the basin first. The farthest shows
# only the outer case, which could be any box.
#
# ## Making it fast
#
# `cast_rays` tests every ray against every triangle. For three panoramas of 10,000 triangles, that is
# over 300 million tests, nearly all misses. The library turns the loops inside out. All the rays of a row
# lie in one plane, and a plane cuts a triangle in one segment, from $p$ to $q$. Only the columns between
# the directions of $p$ and $q$ can hit it. Measure from the axis, and let a ray with unit direction $u$ hit
# at the distance $d$, so that $d\,u = p + s\,(q - p)$ for some $s$. Cross both sides with $q - p$, and $s$ drops out:
#
# $$d = \frac{p \times q}{u \times (q - p)},$$
#
# where $a \times b = a_x b_y - a_y b_x$. So we visit each triangle once, and touch only cells that it
# really covers. The answer is the same, and [far quicker](reference/speed.md).

# %%
slow = cast_rays(chair, axis=2, rows=9, columns=20)
assert np.allclose(panoramas(chair, 9, 20, standardize=False)[2], slow, atol=1e-6)

# %% jupyter={"source_hidden": true} mystnb={"code_prompt_hide": "Hide the loop", "code_prompt_show": "Show the loop"} tags=["hide-cell"]
from shapecore.projection.panorama import _slice_faces

show_source(_slice_faces)

# %% [markdown]
# > **Our addition.** A ray would pass between the points of a cloud. For clouds, `panoramas` treats each
# > point as a ball, just large enough to close the gaps. The paper uses only meshes.
#
# ## What to take away
#
# - A panorama holds the distance from an axis to the surface, by height and direction.
# - It ignores position, size and the order of the triangles.
# - A turn about its own axis shifts it. Any other turn changes it.
# - One panorama is blind along its axis, so the method takes three.
#
# ## Exercises
#
# **1.** `toy("torus")` is a tube of radius 0.4 bent round a circle of radius 1. What does the middle row
# about $z$ hold under each depth rule?

# %% jupyter={"source_hidden": true} mystnb={"code_prompt_hide": "Hide the solution", "code_prompt_show": "Show the solution"} tags=["hide-cell"]
for depth in (
    "max",
    "min",
    "mean",
):  # the ray enters the tube at 1 - 0.4 and leaves it at 1 + 0.4
    print(
        depth,
        f"{panoramas(toy('torus'), depth=depth, standardize=False)[2, 32].mean():.1f}",
    )

# %% [markdown]
# **2.** Stretch `toy("table", 1)` to three times its height. Which of its panoramas stays the same, and why?

# %% jupyter={"source_hidden": true} mystnb={"code_prompt_hide": "Hide the solution", "code_prompt_show": "Show the solution"} tags=["hide-cell"]
low_table = toy("table", 1)
tall_table = Shape(low_table.vertices * (1, 1, 3), low_table.faces)
before, after = panoramas(low_table), panoramas(tall_table)
likeness = (before * after).mean(axis=(1, 2))  # a correlation: both are standardized
print("correlation about x, y and z:", likeness.round(1))
assert likeness[2] > 0.99
say(
    "The one about z, because its rows stretch with the shape. "
    "It takes the other two to tell a tall shape from a squat one."
)

# %% [markdown]
# **3.** Turn the chair about $z$ by an angle, and recover that angle from the two panoramas alone.

# %% jupyter={"source_hidden": true} mystnb={"code_prompt_hide": "Hide the solution", "code_prompt_show": "Show the solution"} tags=["hide-cell"]
mystery = panoramas(chair.rotated((0, 0, 1), 117))[2]
matches = [np.sum(np.roll(images[2], shift, axis=1) * mystery) for shift in range(160)]
print(f"{np.argmax(matches) * 360 / 160:.0f} degrees")

# %% [markdown]
# **4.** The cylinder's panorama about $z$ was flat. Look at it again with the default `standardize=True`.
# Where do the stripes come from?

# %% jupyter={"source_hidden": true} mystnb={"code_prompt_hide": "Hide the solution", "code_prompt_show": "Show the solution"} tags=["hide-cell"]
show(
    heatmap(panoramas(toy("cylinder"))[2], "About z", "standardized depth"),
    caption="A cylinder's standardized panorama.",
)
say(
    "A mesh has flat facets, so its depth ripples very slightly. "
    "Dividing by the tiny deviation magnifies that ripple to full contrast."
)
