"""Body files and snapshots."""

from pathlib import Path

import numpy as np
import pynbody
import pytest
import starstream
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from samples import ARGUMENTS, CLUSTER, WORKUNITS

SIMPLE = """simple_output = 1
hasMilkyway  = 0
centerOfMass = 1.0, 2.0, 3.0,   centerOfMomentum = 4.0, 5.0, 6.0,
# ignore \t id \t x \t y \t z \t v_x \t v_y \t v_z \t mass
       0,        7,    1.5,    2.5,    3.5,    4.5,    5.5,    6.5,    0.25
       1,        7,   -1.0,   -2.0,   -3.0,   -4.0,   -5.0,   -6.0,    0.75
"""

SAVED_AS = {
    "plain": SIMPLE,
    "from Windows": "\ufeff" + SIMPLE.replace("\n", "\r\n"),
    "with CR": SIMPLE.replace("\n", "\r"),
    "under BOINC": f"<bodies>\n{SIMPLE}</bodies>\n",
    "with blank lines": SIMPLE.replace("\n", "\n\n").rstrip(),
    "with semicolons": SIMPLE.replace(",", ";"),
    "with tabs": SIMPLE.replace(",", "\t"),
    "without a header": SIMPLE.split("mass\n")[1],
}


@pytest.fixture(scope="module")
def simulation():
    simulation = starstream.Simulation(CLUSTER, ARGUMENTS, seed=1)
    simulation.advance()
    return simulation


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_body_file_reads_however_it_was_saved(form):
    Path("bodies").write_bytes(SAVED_AS[form].encode())
    bodies = starstream.read_bodies("bodies")
    assert bodies.position.tolist() == [[1.5, 2.5, 3.5], [-1, -2, -3]]
    assert bodies.velocity.tolist() == [[4.5, 5.5, 6.5], [-4, -5, -6]]
    assert (bodies.mass.tolist(), bodies.id.tolist(), bodies.dark.tolist()) == (
        [0.25, 0.75],
        [7, 7],
        [False, True],
    )


def test_the_full_form_and_initial_bodies_read_too(simulation):
    simulation.write(bodies="full.out")
    read, made = starstream.read_bodies("full.out"), simulation.bodies()
    assert read.velocity == pytest.approx(made.velocity, abs=1e-15) and np.array_equal(read.dark, made.dark)
    assert len(starstream.read_bodies(WORKUNITS / "figure_eight.bodies")) == 3


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (SIMPLE[:-10], "bodies, line 6: the row has 8 columns"),
        (SIMPLE.replace("2.5", "two"), "bodies, line 5: .*two"),
        (SIMPLE.replace("       1,  ", "2,"), "bodies, line 6: a row starts with 0"),
        ("cartesian = 0\n" + SAVED_AS["without a header"], "bodies, line 2: .*sky positions only"),
        ("", "holds no body"),
    ],
)
def test_a_faulty_body_file_is_refused_by_line(text, words):
    Path("bodies").write_text(text)
    with pytest.raises(starstream.InputError, match=words):
        starstream.read_bodies("bodies")


@settings(
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(st.integers(0, len(SIMPLE)), st.integers(0, 20), st.binary(max_size=8))
def test_any_damage_is_read_or_refused(start, length, inserted):
    Path("bodies").write_bytes(SIMPLE[:start].encode() + inserted + SIMPLE[start + length :].encode())
    try:
        assert 1 <= len(starstream.read_bodies("bodies")) <= 2
    except starstream.InputError as error:
        assert "bodies" in str(error)


def test_pynbody_opens_a_snapshot_with_its_units(simulation):
    bodies = simulation.bodies()
    starstream.write_snapshot("snapshot.hdf5", bodies)
    opened = pynbody.load("snapshot.hdf5")
    assert (len(opened.star), len(opened.dm)) == (300, 100)
    stars = bodies.stars
    for name, unit, expected in [
        ("pos", "kpc", stars.position),
        ("vel", "kpc Gyr**-1", stars.velocity),
        ("mass", "Msol", stars.mass * starstream.SOLAR_MASSES_PER_UNIT),
    ]:
        # pynbody's solar mass and year differ from the IAU's by up to 3e-4.
        assert np.asarray(opened.star[name].in_units(unit)) == pytest.approx(expected, rel=1e-3)
    assert opened.properties["time"].in_units("Gyr") == pytest.approx(0.02, rel=1e-3)
    assert len(set(opened["iord"])) == 400


def test_a_snapshot_reads_back(simulation):
    bodies = simulation.bodies()
    starstream.write_snapshot("snapshot.hdf5", bodies)
    read = starstream.read_bodies("snapshot.hdf5")
    assert np.array_equal(read.position, bodies.position) and np.array_equal(read.dark, bodies.dark)
    assert read.velocity == pytest.approx(bodies.velocity, rel=1e-15) and read.mass == pytest.approx(
        bodies.mass
    )
    assert (read.time, read.frame) == (bodies.time, bodies.frame) and read.frame.sun_distance == 8.2

    Path("short.hdf5").write_bytes(Path("snapshot.hdf5").read_bytes()[:3000])
    with pytest.raises(starstream.InputError, match=r"short\.hdf5"):
        starstream.read_bodies("short.hdf5")
