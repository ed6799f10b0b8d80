#!/usr/bin/env python3
"""What the live view costs a run, and what a frame costs the page.

It needs what scripts/test-view installs.
"""

import argparse
import contextlib
import os
import re
import runpy
import signal
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
start_chromium = runpy.run_path(str(ROOT / "tests" / "browser" / "chromium.py"))["start_chromium"]

# It counts the pictures, and leaves out WebGL's own drawing, which is a GPU's work.
NO_DRAWING = """
window.pictures = 0;
WebGL2RenderingContext.prototype.clear = () => ++pictures;
WebGL2RenderingContext.prototype.drawArrays = WebGL2RenderingContext.prototype.readPixels = () => {};
"""


class Run:
    """The live workunit on one thread of the first core."""

    def __init__(self, process: "subprocess.Popen[str]") -> None:
        self.process = process

    def await_line(self, pattern: str) -> str:
        return next(found[0] for line in self.process.stderr or () if (found := re.search(pattern, line)))

    def cpu_seconds(self) -> float:
        """Of all its threads, from its start until it has written its results and ended."""
        self.await_line("<search_likelihood>")
        if "--view" in self.process.args:  # type: ignore[operator]
            os.kill(self.process.pid, signal.SIGINT)
        usage = os.wait4(self.process.pid, 0)[2]
        return usage.ru_utime + usage.ru_stime


@contextlib.contextmanager
def started(programs: Path, gyr: float, bodies: int, *flags: str) -> Iterator[Run]:
    workunits = ROOT / "workunits"
    command = ["taskset", "-c", min(os.sched_getaffinity(0)), programs / "starstream", "nbody", *flags]
    command += ["-f", workunits / "orphan_live.lua", "-h", workunits / "orphan_simulated.hist", "--seed", 1]
    command += ["--backend", "cpu", "-n", 1, gyr, 1, 0.2, 0.2, 12, 0.2, bodies]
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen(list(map(str, command)), cwd=folder, stderr=subprocess.PIPE, text=True) as process,
    ):
        try:
            yield Run(process)
        finally:
            process.kill()


def open_page(browser: Any, run: Run) -> None:
    browser.execute_cdp_cmd("Page.addScriptToEvaluateOnNewDocument", {"source": NO_DRAWING})
    browser.get(run.await_line(r"http:\S+"))


def cost_to_run(programs: Path, gyr: float, bodies: int) -> None:
    """The runs take turns on one core, so that whatever slows the machine slows them alike."""
    cases = {"no view": (), "no view, again": (), "no browser": ("--view",), "a browser": ("--view",)}
    with start_chromium(1280, 800) as browser, contextlib.ExitStack() as stack:
        runs = [stack.enter_context(started(programs, gyr, bodies, *flags)) for flags in cases.values()]
        open_page(browser, runs[-1])
        with ThreadPoolExecutor(len(runs)) as pool:
            seconds = list(pool.map(Run.cpu_seconds, runs))
    plain = statistics.mean(seconds[:2])
    print(f"{bodies} bodies for {gyr} Gyr, in CPU time:")
    for case, spent in zip(cases, seconds, strict=True):
        print(f"  {case:15} {spent:7.3f} s  {spent / plain - 1:+.2%}")


def script_work(browser: Any) -> tuple[float, int]:
    """The CPU seconds that the page's script has taken, and the pictures that it has made."""
    metrics = browser.execute_cdp_cmd("Performance.getMetrics", {})["metrics"]
    seconds = next(metric["value"] for metric in metrics if metric["name"] == "ScriptDuration")
    return seconds, browser.execute_script("return pictures")


def cost_to_page(programs: Path, bodies: int) -> None:
    """A run so short that all its stars are on the histogram's grid, which is the page's worst case."""
    with start_chromium(1280, 800) as browser, started(programs, 0.05, bodies, "--view") as run:
        run.await_line("<search_likelihood>")
        open_page(browser, run)
        browser.execute_cdp_cmd("Performance.enable", {"timeDomain": "threadTicks"})
        time.sleep(5)  # the frames arrive, and the script is compiled
        before = script_work(browser)
        time.sleep(10)
        seconds, pictures = (now - then for now, then in zip(script_work(browser), before, strict=True))
    print(f"{bodies} bodies: {1000 * seconds / pictures:.1f} ms of CPU time in each of {pictures} pictures")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=("run", "page"))
    parser.add_argument("--bin", type=Path, default=ROOT / "build" / "bin", help="the programs' folder")
    parser.add_argument("--bodies", type=int, help="40000 for a run, and 100000 for the page")
    parser.add_argument("--gyr", type=float, default=4, help="the run's length (4)")
    options = parser.parse_args()
    if options.measure == "run":
        cost_to_run(options.bin.resolve(), options.gyr, options.bodies or 40_000)
    else:
        cost_to_page(options.bin.resolve(), options.bodies or 100_000)


if __name__ == "__main__":
    main()
