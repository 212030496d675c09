# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Recognising 3D shapes from 2D projections
#
# A photograph is a grid of pixels, and we know well how to train networks on grids. A 3D model is a
# list of triangles, of any length and in any order. How do you teach a network that one such list is a
# chair?
#
# One answer is to turn the shape into pictures first. This book takes two papers from 2020 that do so
# in very different ways, builds each from the first step, and checks their results on real data.
#
# - **3V-DepthPano** (Yin, Huang, Tang and Fang) stands inside the shape, looks all the way round, and
#   records how far away the surface is. It does so about three axes.
# - **CNN-SVM** (Hoang, Lee and Kwon) joins the vertices into a cloud of points and takes four tiny
#   pictures of it. A network sums them up, and a support vector machine (SVM) names the shape.
#
# Move the slider to see what each method makes of a shape, and drag the shape to turn it.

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
from shapecore import cloud_views, panoramas
from shapecore.figures import Slider, explore, heatmap, pictures, solid, table
from shapecore.records import find_records
from shapecore.tables import accuracy_rows
from shapecore.toys import toy


def draw(name):
    shape = toy(name, 1)
    views = cloud_views(shape).reshape(4, 3, 32, 32)
    return [
        solid(shape, f"A generated {name}"),
        pictures(
            views, ["0°", "90°", "180°", "270°"], "CNN-SVM's four pictures", columns=2
        ),
        heatmap(
            panoramas(shape)[2],
            "One of 3V-DepthPano's three panoramas",
            "standardized depth",
            wide=True,
        ),
    ]


explore(
    draw,
    "One shape, as each method sees it.",
    name=Slider("shape", ["chair", "airplane", "car", "toilet", "table"]),
)

# %% [markdown]
# ## The results at a glance
#
# We found no public code for either paper, so everything here is rebuilt from their text. The test is
# ModelNet10, ten classes of furniture, of which our copy lacks the 72 largest files. We have the forty
# classes of ModelNet40 only as points. Each of our
# numbers is computed from the stored record of a run. [The results chapter](results.ipynb) gives the
# command behind each one, and says which of the papers' claims held.
#
# DeepPano is an earlier method, with one panorama. `scratch` means trained from random weights, and brackets hold changed
# settings. A run has "levelled off" if it stopped when its validation score no longer improved.

# %% jupyter={"source_hidden": true} tags=["remove-input"]
table(
    accuracy_rows(find_records()),
    "Our accuracy on the test split, with its 95% interval, beside the published one. The papers used the "
    "complete sets of meshes. Yin et al. built on the image network AlexNet, so "
    "resnet18 is another backbone. Our two sources for DeepPano disagree, and compact is our own model.",
)

# %% [markdown]
# ## How to read this book
#
# You need to know NumPy and to have trained one network. Three chapters read a little PyTorch. Start with
# [meshes and point clouds](shapes.ipynb). After that the papers' two parts can be read in either order, and
# each takes about two hours with its exercises.
#
# | Part | Chapters |
# |---|---|
# | 3V-DepthPano | [From mesh to panorama](panoramas.ipynb), [three branches](depthpano.ipynb), [finding look-alikes](retrieval.ipynb) |
# | CNN-SVM | [From vertices to twelve channels](clouds.ipynb), [the network and the SVM](cnn_svm.ipynb) |
# | Results | [The papers' tables](results.ipynb), [their open questions](questions.ipynb) |
# | Beyond the papers | [Our own model](compact.ipynb), [your own shapes](own_shapes.ipynb) |
#
# If you only want to name or search your own files, go straight to the last one.
#
# > **Our reading.** A box like this marks each place where a paper is silent or we depart from it.
# > [One page](reference/departures.md) lists them all.
#
# ## How to run it
#
# The sliders work on these pages as they are. To change the code too, run this in a copy of the
# project's repository, with Python 3.11 or later:
#
# ```bash
# make lab
# ```
#
# It installs what is needed and opens the chapters in JupyterLab. Without `make`, as on Windows, follow
# the README's pip lines, and run `jupyter lab book/index.ipynb`. The chapters use generated shapes, so they need no download and no GPU.
#
# If the top of the page has a rocket button, it opens the chapter on Colab, where the first cell installs
# the library.
