import base64
import gzip
import json
import re

import numpy as np
import pytest
from helpers import off_text, write
from PIL import Image
from typer.testing import CliRunner

from shapecore.cli import app
from shapecore.figures import Slider, bars, confusion, explore, heatmap, render, sliders, table, text
from shapecore.toys import toy


@pytest.fixture
def shown(monkeypatch):
    outputs = []
    for module in (sliders, text):
        monkeypatch.setattr(module, "display", lambda bundle, raw: outputs.append(bundle))
    return outputs


def test_a_built_figure_holds_every_position_of_its_sliders(shown):
    explore(lambda a, b: [heatmap(np.array([[a / 8, b, np.nan]]))], "", a=Slider("a", [1, 2]), b=Slider("b", [3, 4, 5]))
    packed = json.loads(gzip.decompress(base64.b64decode(re.search('data-frames="(.*?)"', shown[0]["text/html"])[1])))
    images = [packed["pool"][trace]["z"] for [(_, trace)] in packed["frames"]]
    assert images == [[[pytest.approx(a / 8, abs=0.006), b, None]] for a in (1, 2) for b in (3, 4, 5)]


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
