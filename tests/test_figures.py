import base64
import gzip
import json
import re
import sys

import ipywidgets
import numpy as np
import pytest
from helpers import off_text, write
from PIL import Image
from typer.testing import CliRunner

from shapecore.cli import app
from shapecore.figures import Slider, bars, confusion, explore, heatmap, render, sliders, table, text, upload
from shapecore.toys import toy


@pytest.fixture
def shown(monkeypatch):
    outputs = []
    for module in (sliders, text, sys.modules[upload.__module__]):
        monkeypatch.setattr(module, "display", lambda bundle, raw: outputs.append(bundle))
    return outputs


def test_a_built_figure_holds_every_position_of_its_sliders(shown):
    explore(lambda a, b: [heatmap(np.array([[a / 8, b, np.nan]]))], "", a=Slider("a", [1, 2]), b=Slider("b", [3, 4, 5]))
    packed = json.loads(gzip.decompress(base64.b64decode(re.search('data-frames="(.*?)"', shown[0]["text/html"])[1])))
    images = [packed["pool"][trace]["z"] for [(_, trace)] in packed["frames"]]
    assert images == [[[pytest.approx(a / 8, abs=0.006), b, None]] for a in (1, 2) for b in (3, 4, 5)]


def test_the_widgets_work_in_ipywidgets_8_and_in_colabs_7(shown, monkeypatch):
    monkeypatch.delenv(sliders.STATIC)
    boxes, used, box = [], [], ipywidgets.VBox
    monkeypatch.setattr(ipywidgets, "VBox", lambda children: boxes.append(box(children)) or boxes[-1])
    explore(lambda n: [bars({"a": n}, "units")], "", n=Slider("n", [1, 2]))
    upload(lambda shape, name: used.append((name, len(shape.faces))))
    views = [each["application/vnd.jupyter.widget-view+json"]["model_id"] for each in shown]
    assert views == [each.model_id for each in boxes]
    (slider, figure, _), (button, _) = (each.children for each in boxes)
    slider.index = 1
    assert json.loads(figure.panels)[0]["data"][0]["x"] == [2]
    # What the browser sends when a file is chosen.
    about, content = {"name": "a.off", "type": "", "size": 1, "last_modified": 0}, off_text(toy("cube")).encode()
    old = {"metadata": [about], "data": [memoryview(content)], "_counter": 1}
    button.set_state(old if ipywidgets.__version__ < "8" else {"value": [about | {"content": memoryview(content)}]})
    assert used == [("a.off", 12)]


def test_names_stay_text(shown):
    name = "<img src=x>"
    table([{name: name}], name)
    explore(lambda a: [bars({name: 1}, name)], name, a=Slider(name, [name]))
    assert all("<img" not in each["text/html"] for each in shown)
    assert "<img" not in str([bars({name: 1}, name), confusion([[1]], [name])])


def test_a_rendered_sphere_is_a_disc():
    assert render(toy("sphere"), 64)[:, :, 3].mean() / 255 == pytest.approx(np.pi / 4, abs=0.01)


def test_the_project_command_draws_both_methods(tmp_path):
    file, out = write(tmp_path / "can.off", off_text(toy("cone"))), tmp_path / "new" / "cone.PNG"
    assert CliRunner().invoke(app, ["project", str(file), "--out", str(out)]).exit_code == 0
    picture = np.asarray(Image.open(out))
    about_z = picture[168:298, -100].astype(int)  # a cone widens downward, and Viridis's green rises with depth
    assert (np.diff(about_z[::8, 1]) > 0).all()

    result = CliRunner().invoke(app, ["project", str(file), "--out", str(file)])
    assert result.exit_code == 1 and "must end in .png" in result.output
    assert file.read_text() == off_text(toy("cone"))
