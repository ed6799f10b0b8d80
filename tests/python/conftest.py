"""The tests of the installed package. They compare it with the programs in STARSTREAM_BIN or build/bin."""

import pytest
import starstream
from samples import ARGUMENTS, CLUSTER, STARS, TRUTH


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def data(tmp_path_factory):
    """The histogram file of the cluster with another seed."""
    path = tmp_path_factory.mktemp("data") / "data.hist"
    starstream.run(CLUSTER, ARGUMENTS, seed=2).histogram.write(path)
    return path


@pytest.fixture(scope="session")
def stripe():
    return starstream.Stripe(TRUTH, STARS, modfit=True, backend="cpu")


@pytest.fixture(scope="session")
def hidden(tmp_path_factory):
    """A parameter file whose second stream crosses the stripe inside a cut."""
    path = tmp_path_factory.mktemp("hidden") / "hidden.lua"
    path.write_text(
        TRUTH.read_text()
        + "area[2].nu_max, area[2].nu_steps = 1.25, 320\n"
        + "area[2].mu_min, area[2].mu_max, area[2].mu_steps = 360, 390, 480\n"
        + "streams[2] = { epsilon = -2, mu = 375, r = 15, theta = 2.0, phi = 0.4, sigma = 0.2 }\n"
    )
    return path
