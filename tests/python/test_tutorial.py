"""Runs the commands of docs/tutorial.md, all but the install, and checks what they find."""

import json
import re
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
import starstream
from PIL import Image
from samples import REPOSITORY, TRUTH, WORKUNITS, call
from scipy import stats


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = shutil.copytree(WORKUNITS, tmp_path_factory.mktemp("home") / "tutorial")
    page = (REPOSITORY / "docs" / "tutorial.md").read_text()
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        for language, block in re.findall(r"^```(sh|python)\n(.*?)^```", page, re.MULTILINE | re.DOTALL):
            call(*(("bash", "-e") if language == "sh" else (sys.executable,)), "-c", block)
    return folder


def test_it_draws_every_kind_of_picture(folder):
    for name in ("stream", "histogram", "wedge", "convergence"):
        with Image.open(folder / f"{name}.png") as picture:
            assert len(picture.getcolors(1 << 24)) > 100
    with Image.open(folder / "stream.gif") as movie:
        assert movie.n_frames == 8
    assert (folder / "sweep.pdf").read_bytes().startswith(b"%PDF")


def test_it_finds_the_cluster_s_mass(folder):
    result = json.loads(Path(folder, "cluster/result.json").read_text())
    assert result["parameters"]["mass"]["value"] == pytest.approx(12, rel=0.25)


def test_it_recovers_both_streams_from_the_bounds_within_their_uncertainties(folder, stripe):
    result = json.loads(Path(folder, "stripe/result.json").read_text())
    assert result["likelihood"] > stripe.evaluate().likelihood
    truth = starstream.ParameterFile(TRUTH)
    assert result["covariance"]["parameters"] == list(truth.names)
    found = np.array([entry["value"] for entry in result["parameters"].values()])
    errors = np.array([entry["uncertainty"] for entry in result["parameters"].values()])
    in_order = found[3] > found[9]
    offsets = found - (truth.values if in_order else truth.values[np.r_[:2, 8:14, 2:8]])
    assert max(abs(offsets) / errors) < 3
    chi_squared = offsets @ np.linalg.solve(result["covariance"]["matrix"], offsets)
    assert 0.001 < stats.chi2.cdf(chi_squared, len(found)) < 0.999
