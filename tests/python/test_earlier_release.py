"""What release 1.0.0 stored still opens. `release_1.0` holds its files, with the inputs that made them."""

import json
import shutil
from pathlib import Path

import pytest
import starstream
from starstream import plot
from starstream.fit.command import main

FITS = {
    "cluster": "nbody -f cluster.lua -h data.hist --bounds cluster.toml --population 5 --generations 1",
    "stripe": "separation -f -a stripe.lua -s stars.txt --bounds stripe.toml --restarts 0",
}


@pytest.fixture(autouse=True)
def stored(in_scratch_folder):
    shutil.copytree(Path(__file__).with_name("release_1.0"), ".", dirs_exist_ok=True)


def fit(name, flags):
    return main(f"{FITS[name]} -q --workers 1 {flags}".split())


def test_a_snapshot_opens_with_its_frame_and_plain_types():
    bodies = starstream.read_bodies("snapshot.hdf5")
    assert bodies.type.tolist() == [1, 1, 1, -1] and bodies.time == 0.02
    assert bodies.position[0] == pytest.approx([-17.51411173, -6.04067306, 13.90801484])
    assert bodies.frame == starstream.Frame(8.2, (10.3, 229.2, 6.9), (128, 54, 90), left_handed=True)


@pytest.mark.parametrize("name", FITS)
def test_a_fit_goes_on_with_all_its_lines_and_none_of_their_scores(name):
    journal, result = Path(name, "journal.jsonl"), Path(name, "result.json")
    # Scores that would win, if they were used.
    lines = journal.read_text().replace('"likelihood":-', '"likelihood":')
    earlier = result.read_text().replace('"likelihood": -', '"likelihood": ')
    journal.write_text(lines)
    result.write_text(earlier)

    assert fit(name, f"-o {name}") == 0 and fit(name, "-o fresh") == 0
    assert result.read_text().replace(f" {name}/", " fresh/") == Path("fresh/result.json").read_text()
    assert journal.read_text().startswith(lines) and Path(name, "result.1.json").read_text() == earlier
    assert Path(name, "best.1.lua").exists() == (name == "stripe")
    titles = {plot.convergence(folder).axes[0].get_title() for folder in (name, "fresh")}
    assert len(titles) == 1

    lines = journal.read_text()
    assert fit(name, f"-o {name}") == 0
    assert journal.read_text() == lines and not Path(name, "result.2.json").exists()


@pytest.mark.parametrize(("name", "best"), [("cluster", "-55.91601213"), ("stripe", "-2.397956947")])
def test_its_plots_are_drawn_and_name_their_arithmetic(name, best):
    assert plot.convergence(name).axes[0].get_title().endswith(f"{best}, arithmetic version 1")
    (panel,) = plot.sweeps([name]).axes
    assert len(panel.lines[0].get_xdata()) == 3 and panel.get_title() == "arithmetic version 1"


@pytest.mark.parametrize("flags", ["-o cluster", "-o other --start cluster/result.json"])
def test_a_result_gives_the_start(flags):
    assert fit("cluster", f"--sweep mass --points 2 {flags}") == 0
    sweep = json.loads(Path(flags.split()[1], "sweep-mass.json").read_text())
    assert sweep["centre"]["mass"] == 8.660969968109153
