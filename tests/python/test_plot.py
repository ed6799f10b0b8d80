"""The figures hold the data that they were given. test_tutorial.py runs each command."""

from pathlib import Path

import numpy as np
import pytest
import starstream
from samples import ARGUMENTS, CLUSTER, WORKUNITS
from starstream import plot
from starstream.plot.command import in_run_order, main


def test_the_stream_shows_each_star_where_it_is():
    bodies = starstream.run(CLUSTER, ARGUMENTS, seed=1).bodies
    sky, face_on, edge_on = plot.stream(bodies).axes
    seen = bodies.stars.sky()
    assert np.array_equal(sky.collections[1].get_offsets(), np.c_[seen.l, seen.b])
    assert np.array_equal(face_on.collections[0].get_offsets(), bodies.position[bodies.dark, :2])
    assert edge_on.get_ylabel() == "z (kpc)"


def test_residuals_are_in_standard_errors(data):
    observed, model = starstream.read_histogram(data), starstream.run(CLUSTER, ARGUMENTS, seed=1).histogram
    panels = plot.histograms(observed, model).axes
    assert len(panels) == 2 * (1 + sum((s.error > 0).any() for s in observed.statistics.values()))
    ours, theirs = model.statistics["beta_dispersion"], observed.statistics["beta_dispersion"]
    both = (ours.error > 0) & (theirs.error > 0)
    expected = (ours.value - theirs.value)[both] / np.hypot(ours.error, theirs.error)[both]
    shown = panels[3].lines[0].get_ydata()
    assert both.any() and shown[np.isfinite(shown)] == pytest.approx(expected)
    assert max(abs(panels[1].lines[0].get_ydata())) < 4  # two draws of one model


def test_the_wedge_puts_stars_at_their_distances(stripe):
    dots = plot.wedge(stripe).axes[0].collections[0].get_offsets()
    assert np.sort(np.hypot(*np.asarray(dots).T)) == pytest.approx(np.sort(stripe.stars[:, 2]))


@pytest.mark.parametrize(("name", "start"), [("a.pdf", b"%PDF"), ("a.svg", b"<?xml"), ("a.PNG", b"\x89PNG")])
def test_the_name_decides_the_format(name, start):
    assert main(["stream", str(WORKUNITS / "figure_eight.bodies"), "--sun-distance", "8", "-o", name]) == 0
    assert Path(name).read_bytes().startswith(start)


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("stream absent.out", "absent.out"),
        ("stream absent.out -o a.txt", ".png, .pdf, .svg"),
        ("histogram {data} {other}", "bins"),
        ("convergence {data}", "not a fit's journal"),
        ("sweep .", "there is no sweep"),
    ],
)
def test_bad_input_is_refused(command, words, data, capsys):
    assert main(command.format(data=data, other=WORKUNITS / "plummer.hist").split()) == 1
    assert words in capsys.readouterr().err and not list(Path().iterdir())


def test_snapshots_go_by_number():
    assert in_run_order(["1099", "199", "99", "initial.out"]) == ["initial.out", "99", "199", "1099"]
