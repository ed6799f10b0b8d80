import contextlib
import os
import re
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest
import starstream
from selenium.webdriver import Keys
from selenium.webdriver.common.by import By
from starstream import plot

REPOSITORY = Path(__file__).resolve().parents[2]
BIN = Path(os.environ.get("STARSTREAM_BIN", REPOSITORY / "build" / "bin")).resolve()
WORKUNITS = REPOSITORY / "workunits"

DWARF = starstream.Workunit(
    WORKUNITS / "orphan_live.lua",
    [1, 1, 0.5, 0.2, 12, 0.2, 1500],
    seed=1,
    data=WORKUNITS / "orphan_simulated.hist",
)
MARKUP = '</script><!--<script><img id="injected" src="x" onerror="document.title=1">&amp;"\\'

# A cluster that circles the Galaxy for a billion steps.
ENDLESS = """
function makePotential()
  return Potential.create{
    spherical = Spherical.hernquist{ mass = 1.5e5, scale = 0.7 },
    disk = Disk.miyamotoNagai{ mass = 4.5e5, scaleLength = 6.5, scaleHeight = 0.26 },
    halo = Halo.logarithmic{ vhalo = 74, scaleLength = 12, flattenZ = 1 },
  }
end
function makeContext()
  return NBodyCtx.create{ timeEvolve = STEPS * 1e-4, timestep = 1e-4, eps2 = 0.01, theta = 1 }
end
function makeBodies()
  return predefinedModels.plummer{
    nbody = 300, mass = 100, scaleRadius = 1, prng = DSFMT.create(1),
    position = Vector.create(30, 0, 10), velocity = Vector.create(0, 150, 50),
  }
end
"""


@contextlib.contextmanager
def watched(folder, *words):
    """The program, and the address that it logs."""
    command = [BIN / "starstream", "nbody", "--backend", "cpu", "-n", "1", "--view", *map(str, words)]
    with subprocess.Popen(command, cwd=folder, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield (
                process,
                next(found[0] for line in process.stderr if (found := re.search(r"http:\S+", line))),
            )
        finally:
            process.kill()


@pytest.fixture(scope="module")
def replay(tmp_path_factory):
    path = tmp_path_factory.mktemp("replay") / "dwarf.html"
    plot.replay(DWARF, path, frames=30, backend="cpu")
    return path.as_uri()


def test_a_live_run_moves_and_its_picture_can_be_paused_and_scrubbed(page, tmp_path):
    (tmp_path / "endless.lua").write_text(ENDLESS.replace("STEPS", "1e9"))
    with watched(tmp_path, "-f", "endless.lua") as (process, address):
        page.open(address)
        page.until(lambda: page.text("state") == "Running" and page.text("speed").endswith("steps/s"))
        assert page.text("title") == "endless.lua" and page.text("device").startswith("CPU")
        page.click("galaxy")
        first = page.picture_when(lambda picture: picture.stars.sum() > 30)
        shown = page.number("step")
        page.until(lambda: page.number("step") > shown)
        page.picture_when(first.differs_from)

        page.pause()
        paused = page.number("step")
        progress = page.element("progress").get_property("value")
        page.until(lambda: page.element("progress").get_property("value") > progress)
        assert page.number("step") == paused
        page.scrub_to_start()
        page.click("live")
        page.until(lambda: page.number("step") > paused and page.is_playing())

        loaded = page.browser.execute_script(
            "return performance.getEntriesByType('resource').map(e => e.name)"
        )
        assert loaded and all(name.startswith(address) for name in loaded)
        process.send_signal(signal.SIGINT)
        assert process.wait(120) == 128 + signal.SIGINT
    page.until(lambda: page.text("state") == "The program has ended")
    page.scrub_to_start()
    page.picture_when(lambda picture: picture.stars.sum() > 30)


def test_each_layer_is_drawn_and_can_be_hidden(page, replay):
    page.open(replay)
    page.scrub_to_end()
    page.click("stars", "dark")
    galaxy = page.picture()
    assert galaxy.lit.sum() > 1000 and galaxy.lmc.sum() > 50
    page.click("galaxy")
    assert not page.picture().lit.any()
    page.click("dark")
    dark = page.picture()
    assert dark.dark_matter.sum() > 100 and not dark.stars.any()
    page.click("dark", "stars")
    stars = page.picture()
    assert stars.stars.sum() > 100 and not stars.dark_matter.any()


def test_the_camera_orbits_zooms_and_follows_the_dwarf(page, replay):
    page.open(replay)
    page.scrub_to_start()
    page.click("galaxy", "dark")
    whole = page.still_picture()
    assert np.hypot(*whole.middle_of(whole.lit)) > 20
    page.drag(120, 40)
    page.picture_when(whole.differs_from)

    def is_centred(picture):
        return picture.stars.sum() > 500 and np.hypot(*picture.middle_of(picture.lit)) < 8

    page.click("follow")
    page.picture_when(is_centred)
    page.scrub_to_end()
    page.picture_when(is_centred)
    close = page.still_picture()
    page.scroll(900)
    page.picture_when(lambda picture: 0 < picture.lit.sum() < close.lit.sum() / 2)


def test_a_replay_plays_and_shows_the_runs_histogram_and_score(page, replay):
    simulation = starstream.Simulation(DWARF, backend="cpu")
    simulation.advance()
    page.open(replay)
    page.scrub_to_end()
    # A star within a rounding error of the grid's edge may fall on the other side.
    assert page.number("binned") == pytest.approx(simulation.histogram().count, abs=2)
    assert page.number("binned") > 100
    assert page.number("score") == pytest.approx(simulation.outcome().likelihood.total, abs=1e-3)
    assert page.number("time") == pytest.approx(simulation.time, abs=1e-3)
    sky = [page.element(name).screenshot_as_png for name in ("map", "histogram")]

    page.scrub_to_start()
    assert page.number("binned") < 100
    assert all(page.element(name).screenshot_as_png not in sky for name in ("map", "histogram"))
    page.element("guides").send_keys(Keys.SPACE)
    page.until(lambda: page.number("step") > 0)
    assert page.browser.execute_script("return performance.getEntriesByType('resource')") == []


def test_a_workunits_text_stays_text(page, tmp_path):
    script = tmp_path / "<b id=injected>&lt;.lua"
    script.write_text(ENDLESS.replace("STEPS", "3"))
    plot.replay(starstream.Workunit(script, [MARKUP], seed=1), tmp_path / "replay.html", backend="cpu")
    with watched(tmp_path, "-f", script, MARKUP) as (_, address):
        for each in (address, (tmp_path / "replay.html").as_uri()):
            page.open(each)
            assert (page.text("title"), page.text("detail")) == (script.name, MARKUP)
            assert page.browser.title.startswith(script.name)
            assert page.browser.find_elements(By.ID, "injected") == []


def test_a_notebook_shows_a_simulation_inline(page, tmp_path):
    """Three bodies, with no Galaxy, no grid and no data."""
    bodies = starstream.Bodies(position=np.eye(3), velocity=np.roll(np.eye(3), 1, axis=0) / 2, mass=1)
    simulation = starstream.Simulation(starstream.Model(bodies, duration=1, timestep=0.01, softening=0.1))
    with simulation.view() as view:
        (tmp_path / "notebook.html").write_text(view._repr_html_())
        page.browser.get((tmp_path / "notebook.html").as_uri())
        page.browser.switch_to.frame(0)
        page.until(lambda: page.text("step") == "step 0 of 100")
        assert not page.element("sky").is_displayed()
        simulation.advance()
        page.until(lambda: page.text("state") == "Finished" and page.number("step") == 100)
