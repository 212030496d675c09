# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # From vertices to twelve channels
#
# Can you recognise a shape from four pictures the size of an icon, drawn without using its faces?
# That is the input of CNN-SVM. After this chapter you can make it, rotate points about any axis, and say
# what the method depends on that it should not. It takes about 40 minutes.
#
# ## Join the dots
#
# A mesh's vertices alone are [a poor picture of it](shapes.ipynb). Hoang et al. fill the gaps by joining
# each vertex $V_i$ to the next one **in the file** with 510 evenly spaced points (section 3.1):
#
# $$P_{i,j} = \left(1 - \frac{j}{511}\right) V_i + \frac{j}{511}\, V_{i+1},$$
#
# for $j$ from 1 to 510.
#
# A mesh of 128,000 vertices or more is left as it is (section 4), and so is a shape that is already a
# point cloud. In the code below, `points_between` gives 0 for those, and 510 for the rest.
#
# > **Our reading.** The paper says "adjacent" vertices, and numbers them $i$ and $i + 1$. We take that to mean
# > next in the file, not joined by an edge. It gives the paper's count of points, as we check below.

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
    pictures,
    say,
    show,
    show_source,
    solid,
    table,
    trace_3d,
)
from shapecore.records import find_records

# isort: split

# %%
import numpy as np

from shapecore import Shape, cloud_views
from shapecore.projection.literal import draw_points, interpolate
from shapecore.toys import toy

show_source(interpolate)

# %% [markdown]
# The paper gives us a case to check: 1,107 vertices should become 565,167 points.

# %%
vertices = np.random.default_rng(0).random((1107, 3))
interpolate(Shape(vertices, faces=[[0, 1, 2]]))

# %% [markdown]
# **Predict:** will the new points cover the car's surface, as sampling by area did for the table?

# %% jupyter={"source_hidden": true} tags=["hide-input"]
car = toy("car", 1).normalized()
explore(
    lambda between: [
        solid(car, "The mesh"),
        solid(cloud := interpolate(car, between), f"{len(cloud.vertices):,} points"),
    ],
    "A generated car and its cloud: our version of Hoang's Figures 3 and 4. Drag to turn them.",
    between=Slider("points between vertices", [0, 1, 2, 4, 6, 8], start=4),
)

# %% [markdown]
# They do not. They trace a single wire through the vertices. It follows edges where the file lists
# neighbours together, and leaps through the air from one part to the next. In return nothing is solid,
# so the seats and the far wheels show through, which the paper counts as a strength.
#
# ## Normalize
#
# Section 3.2 divides the cloud by its largest coordinate, to bring it into the cube from $-1$ to $1$.
#
# > **Our reading.** That gives the stated cube only if the shape is centred and "largest" ignores the
# > sign. `shape.normalized()` centres the shape's bounding box first.
#
# ## Rotate
#
# To turn a point $p$ by the angle $\alpha$ about a unit axis $h$, split it in two. The part along the axis
# stays put. The rest swings round a circle, toward $h \times p$. Write that cross product as a matrix,
# $Hp = h \times p$. Then $H^2 p$ is minus the part that swings, and the whole turn is **Rodrigues' formula**:
#
# $$R = I + \sin\alpha\, H + (1 - \cos\alpha)\, H^2,$$
#
# $$H = \begin{pmatrix} 0 & -h_3 & h_2 \\ h_3 & 0 & -h_1 \\ -h_2 & h_1 & 0 \end{pmatrix}.$$

# %% jupyter={"source_hidden": true} tags=["remove-input"]
from shapecore.shape import rodrigues

show_source(rodrigues)

# %% [markdown]
# A quarter turn about $x$ should take $y$ to $z$:

# %%
assert np.allclose(rodrigues(axis=(1, 0, 0), degrees=90) @ (0, 1, 0), (0, 0, 1))

# %% [markdown]
# **Predict:** the paper turns about $x$, which runs from one side of this chair to the other. Will the
# chair spin on the spot, or tumble?

# %% jupyter={"source_hidden": true} tags=["hide-input"]
chair = toy("chair", 1).normalized()
AXES = {"x": (1, 0, 0), "y": (0, 1, 0), "z": (0, 0, 1), "diagonal": (1, 1, 1)}


def draw(axis, degrees):
    turned, direction = (
        chair.rotated(AXES[axis], degrees),
        np.array(AXES[axis]) / np.linalg.norm(AXES[axis]),
    )
    return [
        solid(
            turned,
            f"{degrees}° about {axis}",
            [trace_3d([-1.3 * direction, 1.3 * direction], size=6)],
            reach=1.4,
        ),
        pictures(
            [cloud_views(turned)[:3]],
            ["32 × 32 pixels"],
            "A picture of its cloud",
            columns=1,
        ),
    ]


explore(
    draw,
    "Rodrigues' formula at work. The orange line is the axis.",
    axis=Slider("axis", list(AXES)),
    degrees=Slider("rotation (degrees)", range(0, 360, 30)),
)

# %% [markdown]
# It tumbles forward, head over heels, and shows its top and its underside in turn.
#
# ## Four pictures, twelve channels
#
# The cloud is turned by 0°, 90°, 180° and 270° about $x$, and a colour picture of 32 by 32 pixels is made
# each time. Four pictures of red, green and blue stack into the network's twelve input channels. The
# paper calls the turns augmentation, but note that they make one input, not four training examples.
#
# > **Our reading.** The text does not say how a cloud becomes a picture, and our copy has no figures. The work was done in MATLAB, so
# > we draw what a MATLAB plot would show: its default oblique camera, with the nearest point in each pixel
# > coloured by its height. We compare other readings below.

# %%
images = cloud_views(chair)
images.shape

# %% [markdown]
# **Predict:** how small can the pictures be before you can no longer tell that this is a chair?

# %%
TURNS = ["0°", "90°", "180°", "270°"]
explore(
    lambda size: [
        pictures(
            cloud_views(chair, size).reshape(4, 3, size, size),
            TURNS,
            f"{size} × {size}",
            wide=True,
        )
    ],
    "The four pictures: our guess at Hoang's Figure 5. Blue is low and yellow is high.",
    size=Slider(
        "grid resolution (pixels)", [4, 8, 12, 16, 24, 32, 48, 64, 96, 128], start=32
    ),
)

# %% [markdown]
# At the paper's 32 pixels you can make out the legs and back, and by 8 little but the outline is left. Larger
# pictures mostly sharpen the stray wires, which say nothing about the chair.
#
# ![Five ModelNet10 shapes and their four pictures](_static/modelnet10-clouds.png)
#
# *Real ModelNet10 shapes and their four pictures: our guess at Hoang's Figure 7, which shows ModelNet40.*
#
# ## The order of the vertices
#
# Renumber a mesh's vertices, and its faces to match, and it is exactly the same shape.
#
# **Predict:** is it the same input?


# %% jupyter={"source_hidden": true} tags=["hide-input"]
def shuffled(shape, percent):
    random, order = np.random.default_rng(0), np.arange(len(shape.vertices))
    chosen = random.permutation(order)[: len(order) * percent // 100]
    order[chosen] = random.permutation(chosen)
    return Shape(shape.vertices[order], order.argsort()[shape.faces])


explore(
    lambda percent: [
        pictures(
            cloud_views(shuffled(chair, percent)).reshape(4, 3, 32, 32),
            TURNS,
            wide=True,
        )
    ],
    "One chair, with more and more of its vertices listed in another order.",
    percent=Slider("vertices shuffled (%)", [0, 5, 10, 25, 50, 100]),
)

# %% [markdown]
# It is not. The wire now criss-crosses the empty space, and the chair drowns in it. The wire
# follows the surface only because modelling programs tend to save nearby vertices together. A file that has been through another
# program may look quite different to it, and that is why `shapecore.load` never reorders vertices.
#
# ## Which picture did the authors make?
#
# We cannot know, but we can see how much the choice matters. For each reading we trained a quick
# classifier on the raw pixels (an SVM, which [the next chapter](cnn_svm.ipynb) explains). It learned from four
# fifths of ModelNet10's training shapes and was scored on the other fifth, five times over.
#
# - `camera` is where we look from, and `colour` is what shades a point.
# - `frame` says what fills the picture: the whole unit `cube`, the shape as large as will `fit`, or the
#   shape after a `stretch` to fill the cube.
# - `oversample` draws the picture that many times too large and averages it down, which thins the wires.

# %% jupyter={"source_hidden": true} tags=["remove-input"]
[study] = find_records("modelnet10", "cnn-svm", kind="readings")
ranked = sorted(study["readings"], key=lambda row: -row["class_accuracy"])
table(
    [
        row["images"]
        | {"class-mean accuracy (%)": f"{100 * row['class_accuracy']:.1f}"}
        for row in ranked
    ],
    f"Readings of the picture, on {study['data']['train']:,} of ModelNet10's 3,991 training meshes. Made by: {study['command']}",
)

# %% [markdown]
# The camera matters most: looking along an axis flattens a dimension away. Colour hardly matters. We use
# oblique, fit, height and 4. That was our first guess, and the rows above it are less than a point ahead,
# which is within the noise of so few shapes.
#
# ## Making it fast
#
# A mesh of 10,000 vertices becomes five million points, all to colour a few thousand pixels. But a pixel
# shows only its nearest point, and along a straight wire that is the first or the last point in the
# pixel. So `cloud_views` jumps from pixel to pixel and never builds the cloud. `draw_points` draws every
# point, and gets the same pictures [far more slowly](reference/speed.md).

# %%
assert np.allclose(cloud_views(chair), draw_points(interpolate(chair)), atol=1e-6)

# %% jupyter={"source_hidden": true} mystnb={"code_prompt_hide": "Hide the loop", "code_prompt_show": "Show the loop"} tags=["hide-cell"]
from shapecore.projection.cloud import _nearest_shades

show_source(_nearest_shades)

# %% [markdown]
# ## What to take away
#
# - The cloud is one wire through the vertices in file order. It depends on the file, not just the shape.
# - Rodrigues' formula builds any rotation from an axis and an angle.
# - The input is four small colour pictures, and how they are drawn is our reading.
#
# ## Exercises
#
# **1.** Turn the chair by 90° about $x$ before calling `cloud_views`. How are the twelve channels related
# to the original twelve?

# %% jupyter={"source_hidden": true} mystnb={"code_prompt_hide": "Hide the solution", "code_prompt_show": "Show the solution"} tags=["hide-cell"]
assert np.allclose(
    cloud_views(chair.rotated((1, 0, 0), 90)), np.roll(images, -3, axis=0), atol=1e-5
)
say("They are the same pictures, moved along by one: three channels.")

# %% [markdown]
# **2.** A turn of 120° about the diagonal $(1, 1, 1)$ has a very simple matrix. Guess it from the slider
# above, then compute it.

# %% jupyter={"source_hidden": true} mystnb={"code_prompt_hide": "Hide the solution", "code_prompt_show": "Show the solution"} tags=["hide-cell"]
print(rodrigues((1, 1, 1), 120).round().astype(int))
say("It takes x to y, y to z and z to x.")

# %% [markdown]
# **3.** Make an input that does not depend on the order of the vertices. What do you lose?

# %% jupyter={"source_hidden": true} mystnb={"code_prompt_hide": "Hide the solution", "code_prompt_show": "Show the solution"} tags=["hide-cell"]
sampled = cloud_views(chair.sample(50_000))
assert np.allclose(cloud_views(shuffled(chair, 100).sample(50_000)), sampled, atol=1e-5)
show(
    pictures(sampled.reshape(4, 3, 32, 32), TURNS, wide=True),
    caption="The chair from 50,000 points sampled by area.",
)
say(
    "Sample the faces. The surfaces are then solid, so whatever is inside or behind them is hidden."
)
