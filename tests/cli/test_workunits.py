"""Each example in workunits/ runs and does what its comments say."""

import math
import re

import pytest


@pytest.fixture
def examples(repository):
    return repository / "workunits"


@pytest.fixture
def simulate(run, examples, tmp_path):
    """Runs an example and returns its final bodies as (dark, position, velocity)."""

    def final_bodies(name, *arguments):
        run("starstream", "nbody", "-f", examples / name, "-o", "out.txt", "--seed", 1, *arguments)
        lines = (tmp_path / "out.txt").read_text().splitlines()
        rows = [[float(word) for word in line.split(",")] for line in lines if re.match(r" *\d", line)]
        return [(row[0] == 1, row[2:5], row[5:8]) for row in rows]

    return final_bodies


def score(done):
    return -float(re.search(r"<search_likelihood>(.*?)<", done.stderr).group(1))


def median_position(bodies):
    return [sorted(position[axis] for _, position, _ in bodies)[len(bodies) // 2] for axis in range(3)]


def test_every_example_is_documented(repository, examples):
    manual = (repository / "docs" / "workunits.md").read_text()
    scripts = [path for path in examples.glob("*.lua") if "makeBodies" in path.read_text()]
    assert scripts
    assert [path.name for path in scripts if f"`{path.name}`" not in manual] == []


def test_plummer_fits_its_histogram_better_than_a_heavier_cluster_does(run, examples):
    command = ["nbody", "-f", examples / "plummer.lua", "-h", examples / "plummer.hist", "--seed", 1]
    assert 0 < 10 * score(run("starstream", *command)) < score(run("starstream", *command, 24, 0.4))


def test_the_dwarf_comes_back_to_where_it_is_seen_today(simulate, tmp_path):
    bodies = simulate("dwarf_lmc.lua", "-z", "out.hist", 0.3, 1.0, 0.2, 0.2, 12.0, 0.2, 1000)
    stars = [body for body in bodies if not body[0]]
    longitude, latitude = math.radians(258), math.radians(45.8)
    in_plane = 21.5 * math.cos(latitude)
    today = [in_plane * math.cos(longitude) - 8, in_plane * math.sin(longitude), 21.5 * math.sin(latitude)]
    assert (len(stars), len(bodies)) == (500, 1000)
    assert math.dist(median_position(stars), today) < 0.5
    assert "lambdaBins = 50" in (tmp_path / "out.hist").read_text()


def test_the_cluster_ends_at_its_present_place_whatever_the_bar_did_to_its_tails(simulate):
    usual, slow = simulate("barred_galaxy.lua"), simulate("barred_galaxy.lua", 20)
    assert usual != slow
    for bodies in usual, slow:
        assert math.dist(median_position(bodies), [-5, 1, 1.5]) < 0.3


def test_the_figure_of_eight_closes(simulate, examples):
    bodies = simulate("from_file.lua", examples / "figure_eight.bodies")
    starts = [[0.97000436, -0.24308753, 0], [-0.97000436, 0.24308753, 0], [0, 0, 0]]
    for (_, position, _), start in zip(bodies, starts, strict=True):
        assert math.dist(position, start) < 1e-4


def test_orbits_in_the_lua_potential_stay_circular(simulate):
    radii = [math.hypot(*position) for _, position, _ in simulate("lua_potential.lua")]
    assert radii == pytest.approx(range(1, 21), rel=1e-3)
