"""`starstream.fit` on a function that returns a Model."""

import json
from pathlib import Path

import astropy.units as u
import numpy as np
import pytest
import starstream
from samples import CLUSTER
from starstream import Model, Progenitor, dwarf
from starstream.fit.command import main

GALAXY = starstream.potential.MWPotential2014()
FRAME = starstream.Frame(stream_angles=(0, 0, 0))
SEARCH = {"population": 6, "generations": 3, "finalists": 2, "draws": 3, "quiet": True}
BOUNDS = {"mass": {"min": 1e6 * u.Msun, "max": 3e7 * u.Msun, "log": True}, "count": 300}


def observed(mass, count, **options):
    cluster = Progenitor(dwarf.Plummer(mass, 0.3, count=count), today=([12, 0, 0], [0, 150, 0]))
    return Model(cluster, GALAXY, duration=0.02, timestep=1e-3, **options)


@pytest.fixture(scope="module")
def make():
    stars = starstream.run(observed(5e6 * u.Msun, 1000, frame=FRAME, seed=7)).bodies.to_table(physical=True)
    data = starstream.Histogram.from_catalogue(
        stars, FRAME, phi1=(-3, 3), phi2=(-3, 3), bins=3, star_mass=5e3 * u.Msun
    )

    def make(mass, count):
        return observed(mass, count, data=data)

    return make


@pytest.fixture(scope="module")
def found(make):
    return starstream.fit(make, BOUNDS, workers=1, **SEARCH)


def test_it_finds_the_mass_and_its_result_can_be_repeated(make, found):
    assert found.parameters["mass"].to_value(u.Msun) == pytest.approx(5e6, rel=0.25)
    assert found.parameters["count"] == 300 and found.likelihood_error > 0 and not any(Path().iterdir())
    assert starstream.run(found.model).likelihood.total == found.details["likelihood"]
    again = eval(str(found).splitlines()[-1], {"starstream": starstream, "u": u, "make": make})
    assert again.likelihood.total == found.details["likelihood"]


def test_it_resumes_on_any_workers_but_not_with_another_function(make, found):
    starstream.fit(make, BOUNDS, folder="fit", workers=2, **{**SEARCH, "generations": 1})
    calls = []

    def counting(mass, count):
        calls.append(mass)
        return make(mass, count)

    longer = starstream.fit(make, BOUNDS, folder="fit", workers=3, **SEARCH)
    assert longer.parameters == found.parameters and longer.likelihood == found.likelihood
    starstream.fit(counting, BOUNDS, folder="fit", **SEARCH)
    assert len(calls) <= 2
    starstream.fit(make, {**BOUNDS, "count": 200}, folder="fit", **{**SEARCH, "generations": 0})
    before = {path: path.read_bytes() for path in Path("fit").iterdir()}
    with pytest.raises(starstream.InputError, match="other models or data"):
        starstream.fit(lambda mass, count: make(mass * 1.001, count), BOUNDS, folder="fit", **SEARCH)
    assert before == {path: path.read_bytes() for path in Path("fit").iterdir()}


def test_a_refused_model_is_one_failure_and_a_fault_of_the_function_ends_the_fit(make):
    result = starstream.fit(make, {"mass": (-30, 60), "count": 300}, **SEARCH)
    assert result.parameters["mass"] > 0 and "'mass' must be" in next(iter(result.failures))
    with pytest.raises(ZeroDivisionError):
        starstream.fit(lambda mass: 1 / 0, {"mass": (1, 2)}, **SEARCH)


def test_a_function_s_own_bodies_can_follow_the_draw(make, caplog):
    model = make(20, 300)

    def own(scale, draw=0):
        bodies = model.with_draw(draw).bodies
        return model.replace(bodies=starstream.Bodies(bodies.position, bodies.velocity, scale * bodies.mass))

    short = {**SEARCH, "generations": 0}
    assert starstream.fit(own, {"scale": np.array([0.5, 2])}, **short).likelihood_error > 0
    assert "every draw" not in caplog.text
    assert starstream.fit(lambda scale: own(scale), {"scale": (0.5, 2)}, **short).likelihood_error == 0  # noqa: PLW0108
    assert "every draw gave the same" in caplog.text


def test_it_is_the_search_of_the_program(data):
    def workunit(mass):
        return starstream.Workunit(CLUSTER, [mass, 1.5, 400, 20], seed=1, data=data)

    Path("b.toml").write_text("mass = [4, 36]\nradius = 1.5\nbodies = 400\nsteps = 20\n")
    flags = "--population 6 --generations 3 --finalists 2 --draws 3 -q"
    assert main(f"nbody -f {CLUSTER} -h {data} --bounds b.toml {flags}".split()) == 0
    program = json.loads(Path("fit/result.json").read_text())
    assert starstream.fit(workunit, {"mass": (4, 36)}, **SEARCH).details["draws"] == program["draws"]


@pytest.mark.parametrize(
    ("bounds", "options", "words"),
    [
        ({"mass": (2, 1), "count": 9}, {}, "reversed"),
        ({"mass": (1, 2 * u.Msun), "count": 9}, {}, "all be plain numbers"),
        ({"mass": 1, "count": 9}, {}, "every parameter is fixed"),
        ({"weight": (1, 2), "count": 9}, {}, "as a keyword"),
        (BOUNDS, {"population": 2}, "population must be"),
        (BOUNDS, {"generation": 2}, "no option 'generation'"),
        (BOUNDS, {}, "give it data="),
    ],
)
def test_a_fault_is_named(bounds, options, words):
    with pytest.raises(starstream.Error, match=words):
        starstream.fit(observed, bounds, quiet=True, **options)
