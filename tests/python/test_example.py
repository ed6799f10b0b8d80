"""examples/gd1.py goes from a catalogue to a model that lies on it."""

import re
import runpy

import numpy as np
import starstream
from PIL import Image
from samples import REPOSITORY

EXAMPLE = REPOSITORY / "examples" / "gd1.py"


def test_the_model_of_gd1_lies_on_its_catalogue():
    assert len(EXAMPLE.read_text().splitlines()) < 40
    names = runpy.run_path(str(EXAMPLE))
    data, outcome = names["data"], names["outcome"]
    for name in ("beta_mean", "distance", "proper_motion_ra", "proper_motion_dec", "velocity_mean"):
        seen, model = data.statistics[name], outcome.histogram.statistics[name]
        both = (seen.error > 0) & (model.error > 0)
        assert both.sum() >= 5
        assert np.median(abs(seen.value - model.value)[both] / np.hypot(seen.error, model.error)[both]) < 2
    measured = starstream.Histogram.from_bodies(outcome.bodies, data)
    assert np.array_equal(measured.fraction.value, outcome.histogram.fraction.value)
    with Image.open("gd1.png") as picture:
        assert len(picture.getcolors(1 << 24)) > 100


def test_the_page_on_models_runs_as_it_stands(capsys):
    page = (REPOSITORY / "docs" / "python-models.md").read_text()
    names = {}
    exec("\n".join(re.findall(r"^```python\n(.*?)^```", page, re.MULTILINE | re.DOTALL)), names)
    assert "bound_mass" in capsys.readouterr().out
    bound = names["outcome"].history.bound_mass
    assert 0 < bound[-1] < bound[0] and len(names["both"].rows) == 2
