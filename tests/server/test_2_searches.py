"""Searches on two real clients, among hosts that cheat and vanish."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest
import starstream
from fake_project import assert_local_bits, banked, made_up_report
from hosts import MadeUpHost, download
from project import RELEASE, URL, run, wait_for
from starstream.fit.journal import Reader

WORKUNITS = RELEASE / "workunits"
VALID, INVALID = 1, 2
IN_PROGRESS = 4

# The server runs makeContext itself, to count the steps. So only volunteers meet this refusal, and this file.
WORKUNIT = (
    (Path(__file__).parents[1] / "python" / "cluster.lua").read_text()
    + """
local bodies_of_cluster = makeBodies
function makeBodies()
   assert(tonumber(radius) < 1.8, "too wide")
   radius = radius + #predefinedModels.manual_bodies{body_file = "extra.bodies"} / 32
   return bodies_of_cluster()
end
"""
)


def while_working(clients, condition, what):
    def step():
        for client in clients:
            client.update()
        return condition()

    return wait_for(step, what)


class Fit:
    def __init__(self, project, folder, words):
        self.folder = folder
        self.words = words.split()
        self.command = ["starstream-fit", *self.words, "--boinc", project.path, "--quiet", "-o", "out"]
        self.log = project.folder / "fit.log"
        self.start()

    def start(self):
        with self.log.open("a") as log:
            self.process = subprocess.Popen(self.command, cwd=self.folder, stdout=log, stderr=log)

    def kill(self):
        assert self.process.poll() is None, "the fit has ended"
        self.process.kill()
        self.process.wait()

    def until(self, condition, what, clients=()):
        def step():
            assert self.process.poll() is None, "the fit has ended"
            return condition()

        return while_working(clients, step, what)

    def finish(self, clients):
        while_working(clients, lambda: self.process.poll() is not None, "end of the fit")
        assert self.process.returncode == 0

    def journal(self):
        with (self.folder / "out" / "journal.jsonl").open("rb") as file:
            return list(Reader(file))

    def read(self, name):
        return json.loads((self.folder / "out" / name).read_text())


def threads_that_agreed(project, app):
    """For each workunit on which both clients agreed, the threads that each says it had."""
    rows = project.sql(
        f"""SELECT a.stderr_out, b.stderr_out FROM result a JOIN result b USING (workunitid)
        JOIN app ON app.id = a.appid WHERE app.name = 'starstream_{app}' AND a.userid < b.userid
        AND a.validate_state = {VALID} AND b.validate_state = {VALID}"""
    )
    found = [[re.search(r"Running on [^\\]*?(\d+) thread", log) for log in row] for row in rows]
    return {tuple(int(each[1]) for each in pair) for pair in found if all(pair)}


def stage_cluster(folder):
    (folder / "cluster.lua").write_text(WORKUNIT)
    shutil.copy(WORKUNITS / "figure_eight.bodies", folder / "extra.bodies")
    (folder / "bounds.toml").write_text("mass = [5, 32]\nradius = [1, 2]\nbodies = 400\nsteps = 20\n")
    run(
        RELEASE / "bin/starstream",
        *["nbody", "-f", "cluster.lua", "-z", "data.hist", "--seed", "2", "12", "1.5", "400", "20"],
        cwd=folder,
    )
    return "-f cluster.lua -h data.hist --bounds bounds.toml"


def test_the_page_s_workunits_are_validated_and_assimilated(project, clients):
    for client in clients:
        client.start()
    results = [project.path / "starstream" / "results" / name for name in ("plummer_1", "stripe_1")]
    while_working(clients, lambda: all(map(Path.exists, results)), "results")
    for client in clients:
        client.kill()
        client.run_tasks_side_by_side()
    assert all("<search_likelihood>" in path.read_text() for path in results)
    assert "mask is 16" in (results[0].parent / "class_old.error").read_text()  # which was cancelled
    assert threads_that_agreed(project, "nbody") == threads_that_agreed(project, "separation") == {(1, 2)}


def test_a_fit_outlasts_a_cheat_a_lost_host_a_killed_client_and_restarts(
    project, clients, tmp_path, monkeypatch
):
    flags = "--population 12 --generations 1 --finalists 2 --draws 2"
    fit = Fit(project, tmp_path, f"nbody {stage_cluster(tmp_path)} {flags}")

    [lost] = fit.until(MadeUpHost(project, "vanishes").call, "task for the host that vanishes")
    cheat = MadeUpHost(project, "cheat")
    tasks = fit.until(
        lambda: [task for task in cheat.call(seconds=1e5) if task.workunit != lost.workunit],
        "task for the cheat",
    )
    assert not cheat.upload(tasks[0], b" " * 16_000_001)
    forged_runs = []
    for task in tasks:
        runs = download(task.urls[0]).splitlines()
        assert cheat.upload(task, made_up_report(runs))
        forged_runs += map(json.loads, runs)
    cheat.call(tasks, seconds=0)

    alice = clients[0]
    for client in clients:
        client.start()
    fit.until(lambda: "EXECUTING" in alice.command("--get_tasks"), "running task", clients)
    alice.kill()
    fit.kill()
    alice.start()
    inbox = project.path / "starstream" / "results" / fit.read("status.json")["prefix"]
    while_working(clients, lambda: list(inbox.glob("ss-*")), "result while the fit is down")
    fit.start()
    # The finalists' draws are still to come when the first result is in.
    fit.until(lambda: fit.read("status.json")["runs"]["valid"], "result after the restart", clients)
    project.restart()
    fit.kill()
    before_kill = fit.journal()
    fit.start()
    fit.finish(clients)

    journal, result, status = fit.journal(), fit.read("result.json"), fit.read("status.json")
    assert before_kill and journal[: len(before_kill)] == before_kill
    assert len({(*entry.point, entry.draw) for entry in journal}) == len(journal)
    assert status["runs"]["valid"] + status["runs"]["failed"] == len(journal)
    assert project.count(f"{project.results_of('vanishes')} AND server_state = {IN_PROGRESS}")
    assert result["evaluations"] == 12 * 2 + 2 * 2
    assert any("too wide" in str(entry.verdict) for entry in journal)
    assert project.count("result WHERE outcome = 3") == 0, "a refused run is no error of its task"
    assert f"{status['best']['likelihood']:.15f}" in run("starstream-fit", "status", tmp_path / "out").stdout

    outvoted = f"{project.results_of('cheat')} AND validate_state = {INVALID}"
    while_working(clients, lambda: project.count(outvoted) == len(tasks), "vote on the forgeries")
    run(*fit.command, cwd=tmp_path)  # takes in what came late
    journal = fit.journal()
    assert fit.read("result.json") == result
    assert all(
        [float(word) for word in each["arguments"]] in [e.point for e in journal] for each in forged_runs
    )

    monkeypatch.chdir(tmp_path)
    assert_local_bits(journal)


@pytest.fixture(scope="module")
def two_searches(project, clients, tmp_path_factory):
    """A posterior, one of whose tasks a slow host keeps, and a stripe's fit, which share the project."""
    folder = tmp_path_factory.mktemp("posterior")
    for client in clients:
        client.command("--project", URL, "nomorework")
    posterior = Fit(project, folder, f"posterior {stage_cluster(folder)} --runs 12")
    posterior.until(MadeUpHost(project, "slow").call, "task for the slow host")
    for client in clients:
        client.command("--project", URL, "allowmorework")

    folder = tmp_path_factory.mktemp("stripe")
    for name in ("mock_stripe.lua", "mock_stripe_stars.txt"):
        shutil.copy(WORKUNITS / name, folder)
    (folder / "bounds.toml").write_text("q = [0.4, 0.8]\nsigma2 = [0.3, 2]\n")
    files = "-f -a mock_stripe.lua -s mock_stripe_stars.txt --bounds bounds.toml"
    search = "--population 16 --generations 0 --restarts 1 --workers 1"
    return posterior, Fit(project, folder, f"separation {files} {search}")


def test_a_stripe_s_fit_has_the_bits_of_local_evaluations(project, clients, two_searches):
    _, fit = two_searches
    fit.finish(clients)
    assert fit.read("status.json")["runs"]["valid"] >= 16
    stripe = starstream.Stripe(
        WORKUNITS / "mock_stripe.lua", WORKUNITS / "mock_stripe_stars.txt", modfit=True
    )
    assert all(verdict == stripe.evaluate(point).likelihood for point, verdict, _ in fit.journal())
    assert fit.read("result.json")["likelihood"] >= stripe.evaluate().likelihood


def test_a_posterior_goes_round_a_slow_host_and_has_the_bits_of_local_runs(project, clients, two_searches):
    fit, _ = two_searches
    run("starstream-fit", *fit.words, "--quiet", "-o", "local", cwd=fit.folder)
    fit.finish(clients)
    assert project.count(f"{project.results_of('slow')} AND server_state = {IN_PROGRESS}")
    rows = banked(fit.folder / "out")
    assert rows == banked(fit.folder / "local")
    assert {failure is None for *_, failure in rows} == {True, False}
