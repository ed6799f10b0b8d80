"""Measures the server's side of an N-body fit with made-up results, one run to a workunit.

    scripts/test-server --load RESULTS [-- --search-alone]

Made-up hosts download, upload and report through Apache, and BOINC's own daemons do the rest. A result is
one host's, so two make a run. With --search-alone a stand-in takes the place of all that, and a result is a
validated one.
It fails under 50 results a second, or if the search's time or memory grows.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import starstream
from fake_project import FakeProject, made_up_report
from hosts import MadeUpHost, download
from project import WORK, Project
from samples import ARGUMENTS, CLUSTER
from starstream.fit import command
from starstream.fit.boinc import dispatcher, venue

HOSTS = 4
POPULATION = 1000
PARTS = {"apache2": "web", "mariadbd": "database", "starstream-fit": "search", "python": "hosts"}


def cpu_seconds():
    """Of every process in the namespace, with the children that it has waited for."""
    seconds = Counter()
    for path in Path("/proc").glob("[0-9]*/stat"):
        try:
            name, _, rest = path.read_text().partition("(")[2].rpartition(")")
        except OSError:
            continue
        seconds[PARTS.get(name, "daemons")] += sum(map(int, rest.split()[11:15])) / os.sysconf("SC_CLK_TCK")
    return seconds


def megabytes(pid):
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


def serve(host, fit):
    done = []
    while fit.poll() is None:
        tasks = host.call(done, seconds=1e6)
        done = [
            task for task in tasks if host.upload(task, made_up_report(download(task.urls[0]).splitlines()))
        ]
        if not tasks:
            time.sleep(0.5)


def watch(fit, total, results_per_run):
    """Returns each tenth's rate and the search's seconds and megabytes in it, and the whole rate."""
    rows, marks = [], []
    status = WORK / "fit" / "status.json"
    for tenth in range(11):
        done = 0
        while done < max(1, total * tenth / 10):
            assert fit.poll() is None, "the fit has ended"
            time.sleep(0.1)
            done = results_per_run * json.loads(status.read_text())["runs"]["valid"] if status.exists() else 0
        marks.append((done, time.monotonic(), cpu_seconds()))
        if tenth and (new := done - marks[-2][0]):
            each = {part: seconds / new for part, seconds in sorted((marks[-1][2] - marks[-2][2]).items())}
            rows.append((new / (marks[-1][1] - marks[-2][1]), each["search"], megabytes(fit.pid)))
            costs = ", ".join(f"{part} {1000 * seconds:.2f}" for part, seconds in each.items())
            rate, _, size = rows[-1]
            print(f"{done:7} results, {rate:5.0f}/s; search {size:.0f} MB; CPU ms each: {costs}", flush=True)
    return rows, (marks[-1][0] - marks[0][0]) / (marks[-1][1] - marks[0][1])


def search_alone(words):
    Path("/proc/self/comm").write_text("starstream-fit")
    fake = FakeProject(WORK / "project", "nbody")
    fake.hosts = lambda workunit: made_up_report(workunit.runs())
    venue.Project = lambda path, kind: fake
    dispatcher._DATABASE_REST = 0  # the stand-in's surveys are long only because they make up the results
    return command.main(words)


def main(total, alone):
    os.chdir(WORK)
    shutil.copy(CLUSTER, "cluster.lua")
    starstream.run(CLUSTER, ARGUMENTS, seed=2).histogram.write("data.hist")
    Path("bounds.toml").write_text("mass = [5, 28]\nradius = [1, 2]\nbodies = 400\nsteps = 20\n")
    results_per_run = 1 if alone else 2
    generations = total // POPULATION + 10  # the fit is killed before its end
    words = f"""nbody -f cluster.lua -h data.hist --bounds bounds.toml --boinc project --quiet
        --task-minutes 1e-9 --population {POPULATION} --generations {generations} --queue 2000""".split()
    hosts = []
    if not alone:
        project = Project(WORK)
        project.install()
        project.set(sched_debug_level=2, fuh_debug_level=2)
        project.start()
        hosts = [MadeUpHost(project, f"host{number}") for number in range(HOSTS)]
    fit = subprocess.Popen([sys.executable, __file__, *words] if alone else ["starstream-fit", *words])
    with ThreadPoolExecutor(HOSTS) as pool:
        serving = [pool.submit(serve, host, fit) for host in hosts]
        try:
            rows, rate = watch(fit, total, results_per_run)
        finally:
            fit.kill()
        for each in serving:
            each.result()
    print(f"{rate:.0f} results a second")
    assert rate >= 50
    half = len(rows) // 2
    early, late = (sum(row[1] for row in part) / len(part) for part in (rows[:half], rows[half:]))
    assert late < 1.5 * early, "the search slows down"
    assert rows[-1][2] < 1.2 * rows[1][2], "the search's memory grows"


if __name__ == "__main__":
    if sys.argv[1] == "nbody":
        sys.exit(search_alone(sys.argv[1:]))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=int)
    parser.add_argument("--search-alone", action="store_true")
    options = parser.parse_args()
    main(options.results, options.search_alone)
