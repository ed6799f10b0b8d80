"""`starstream-fit --boinc`, with a stand-in for the project."""

import itertools
import json
import random
import shutil
from pathlib import Path

import pytest
from fake_project import HELD, UNSENT, FakeProject, assert_local_bits, banked, made_up_report
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import CLUSTER, STARS, TRUTH, WORKUNITS
from starstream.fit import command
from starstream.fit.boinc import dispatcher, ledger, reports, venue
from starstream.fit.boinc.project import ServerError
from starstream.fit.journal import Reader

FIT = "nbody -f cluster.lua -h data.hist --bounds bounds.toml --boinc project -q --finalists 1 --draws 2"
SMALL = f"{FIT} --population 8 --generations 1"


@pytest.fixture
def project(request, data, monkeypatch):
    shutil.copy(CLUSTER, "cluster.lua")
    shutil.copy(data, "data.hist")
    Path("bounds.toml").write_text("mass = [5, 28]\nradius = [1, 2]\nbodies = 400\nsteps = 20\n")
    fake = FakeProject(Path("project"), getattr(request, "param", "nbody"))
    monkeypatch.setattr(venue, "Project", lambda path, kind: fake)
    for name in ("_PAUSE_SECONDS", "_SURVEY_SECONDS", "_LEAST_PATIENCE_SECONDS", "_DATABASE_REST"):
        monkeypatch.setattr(dispatcher, name, 0)
    return fake


def fit(words, status=0):
    assert command.main(words.split()) == status


def journal():
    with open("fit/journal.jsonl", "rb") as file:
        entries = list(Reader(file))
    assert len({(*entry.point, entry.draw) for entry in entries}) == len(entries)
    return entries


def read(name):
    return json.loads(Path("fit", name).read_text())


def made_up(workunit):
    return made_up_report(workunit.runs())


def test_a_file_that_only_some_runs_open_is_learnt_and_sent(project):
    with open("cluster.lua", "a") as script:
        script.write(
            """local plain = makeBodies
            function makeBodies()
               assert(tonumber(radius) < 1.8, "too wide")
               if tonumber(mass) > 15 and pcall(predefinedModels.manual_bodies, {body_file = "extra"}) then
                  radius = 1.1 * radius
               end
               return plain()
            end"""
        )
    shutil.copy(WORKUNITS / "figure_eight.bodies", "extra")
    Path("bounds.toml").write_text(
        "mass = {min=5, max=40, start=6}\nradius = [1, 2]\nbodies = 400\nsteps = 20"
    )
    fit(SMALL)
    assert read("status.json")["runs"]["resent"] > 0
    assert {"wide", "heavy"} == {cause.split()[-1] for cause in read("result.json")["failure_causes"]}
    assert_local_bits(journal())


def test_a_file_that_no_task_could_open_is_refused(project, capsys):
    Path("sub").mkdir()
    shutil.copy(WORKUNITS / "figure_eight.bodies", "sub/extra")
    Path("cluster.lua").write_text(
        'predefinedModels.manual_bodies{body_file = "sub/extra"}' + CLUSTER.read_text()
    )
    fit(SMALL, status=1)
    assert "cannot open 'sub/extra'" in capsys.readouterr().err and not project.open


def test_the_search_finds_the_peak_among_slow_dead_and_faulty_hosts(project, capsys):
    chance = random.Random(1)
    fates, surveys = {}, itertools.count()

    def hosts(workunit):
        fate = fates.setdefault(workunit.name, chance.choice(["dead", "lost", "twice", *["slow"] * 7]))
        if next(surveys) % 97 == 96:
            raise ServerError("the database is down")
        if (fate == "dead" and workunit.name not in project.hastened) or chance.random() < 0.5:
            return HELD
        if fate == "twice":
            fates[workunit.name] = "slow"
            project.assimilate(workunit.name, made_up(workunit))
            return HELD
        return None if fate == "lost" else made_up(workunit)

    project.hosts = hosts
    fit(f"{FIT} --population 16 --generations 29")
    result, runs = read("result.json"), read("status.json")["runs"]
    assert result["evaluations"] == 16 * 30 + 2 <= len(journal()) == runs["valid"]
    assert result["parameters"]["mass"]["value"] == pytest.approx(12, abs=0.3)
    assert result["parameters"]["radius"]["value"] == pytest.approx(1.5, abs=0.03)
    assert project.hastened and runs["resent"] > 0

    fit("status fit")
    assert f"{runs['valid']} runs are validated" in capsys.readouterr().out


def test_a_kill_between_journal_and_ledger_loses_nothing_and_counts_nothing_twice(project, monkeypatch):
    computed, calls, remove = [], itertools.count(), ledger.Ledger.remove

    def hosts(workunit):
        computed.extend(workunit.runs())
        return made_up(workunit)

    def dying_remove(self, name):
        if next(calls) in (1, 7, 13):
            raise KeyboardInterrupt
        return remove(self, name)

    project.hosts = hosts
    monkeypatch.setattr(ledger.Ledger, "remove", dying_remove)
    for status in (130, 130, 130, 0):
        fit(f"{FIT} --population 8 --generations 3", status)
    assert len(computed) == len(set(computed)) == len(journal()) == read("status.json")["runs"]["valid"]
    result = read("result.json")
    assert result["evaluations"] == 8 * 4 + 2

    fit(f"{FIT} --population 8 --generations 3")
    assert read("result.json") == result and len(computed) == len(journal())
    fit(f"{FIT} --population 8 --generations 5")
    assert read("result.json")["evaluations"] >= 8 * 6 + 2


@pytest.mark.parametrize(
    "spoil",
    [
        lambda report: "error",
        lambda report: report[:-1],
        lambda report: report + report,
        lambda report: report.replace(b'"arithmetic_version": ', b'"arithmetic_version": 9'),
        lambda report: report.replace(b'"likelihood": ', b'"likelihood": 1e999, "x": '),
        lambda report: report.replace(b'"empty_entries": 0', b'"empty_entries": 3'),
        lambda report: report.replace(b'"empty_entries": 0', b'"empty_entries": 0' + b" " * 100_000),
        lambda report: report.replace(
            b'"empty_entries": 0', b'"empty_entries": 0, "opened": {"secret": "1"}'
        ),
    ],
)
def test_runs_whose_results_are_never_usable_end_on_this_machine(project, spoil):
    Path("secret").write_text("not for volunteers")
    names = set()

    def hosts(workunit):
        names.add(workunit.name)
        assert "secret" not in workunit.files
        return spoil(made_up(workunit))

    project.hosts = hosts
    fit(f"{FIT} --sweep mass --points 2")
    assert len(names) == 2 * 3 and len(journal()) == 2
    assert_local_bits(journal())


def test_bundles_follow_their_runs_cost_and_the_queue_its_limit(project):
    Path("bounds.toml").write_text("mass = 12\nradius = 1.5\nbodies = 400\nsteps = [100000, 3000000]\n")
    seen = {}

    def hosts(workunit):
        assert len(project.open) <= 3
        first_sight = workunit.name not in seen
        seen[workunit.name] = (
            [float(json.loads(run)["arguments"][3]) for run in workunit.runs()],
            workunit.bounds,
        )
        return UNSENT if first_sight else made_up(workunit)

    project.hosts = hosts
    fit(f"{FIT} --sweep steps --points 30 --queue 3 --task-minutes 3")
    sizes = [len(steps) for steps, _ in seen.values()]
    assert sum(sizes) == 30 and sizes[0] > 2 * sizes[-1]
    cost_of_a_step = [bounds.rsc_fpops_est / sum(steps) for steps, bounds in seen.values()]
    assert max(cost_of_a_step) < 1.2 * min(cost_of_a_step)


def test_two_populations_are_out_however_long_the_fit(project):
    out = []

    def hosts(workunit):
        out.append(sum(len(each.runs()) for each in project.open.values()))
        if len(out) > 40:
            raise KeyboardInterrupt
        return UNSENT

    project.hosts = hosts
    fit(f"{FIT} --population 8 --generations 1000", status=130)
    assert set(out) == {16} and read("status.json")["state"] == "stopped"


def test_a_late_result_is_kept_and_unbegun_work_is_withdrawn(project):
    order = {}

    def hosts(workunit):
        place = order.setdefault(workunit.name, len(order))
        return {0: HELD, 1: UNSENT}.get(place) or made_up(workunit)

    project.hosts = hosts
    fit(SMALL)
    late, unbegun = list(order)[:2]
    assert unbegun in project.cancelled and late not in project.cancelled
    result, before, runs = read("result.json"), len(journal()), len(project.open[late].runs())
    project.hosts = made_up
    fit(SMALL)
    assert len(journal()) == before + runs and read("result.json") == result


@pytest.mark.parametrize(
    "spoil",
    [
        lambda text: text,
        lambda text: text[: len(text) // 2],
        lambda text: text.replace("lambdaBins = 10", "lambdaBins = 5").replace(
            "betaBins = 1", "betaBins = 2"
        ),
        lambda text: f"# \ud800\n{text}",
    ],
)
def test_a_posterior_s_bank_is_that_of_a_local_search(project, spoil):
    first = []

    def hosts(workunit):
        report = project.compute(workunit)
        if first:
            return report
        header, *records = map(json.loads, report.splitlines())
        first.append(records[0]["histogram"])
        records[0]["histogram"] = spoil(first[0])
        return "".join(json.dumps(line) + "\n" for line in (header, *records)).encode()

    project.hosts = hosts
    posterior = "posterior -f cluster.lua -h data.hist --bounds bounds.toml -q --runs 4"
    fit(f"{posterior} -o fit --boinc project")
    fit(f"{posterior} -o local --workers 1")
    assert banked("fit") == banked("local")
    runs = read("status.json")["runs"]
    assert (runs["valid"], runs["resent"]) == (4, int(spoil(first[0]) != first[0]))


@pytest.mark.parametrize("project", ["separation"], indirect=True)
def test_a_stripe_is_evolved_by_volunteers_and_polished_here(project, stripe):
    Path("bounds.toml").write_text("sigma2 = [0.3, 2]\n")
    flags = "--population 6 --generations 0 --restarts 1 --ignore-start --workers 1"
    fit(f"separation -f -a {TRUTH} -s {STARS} --bounds bounds.toml --boinc project -q {flags}")
    assert read("status.json")["runs"]["valid"] >= 6
    assert all(verdict == stripe.evaluate(point).likelihood for point, verdict, _ in journal()[:6])
    assert read("result.json")["likelihood"] >= stripe.evaluate().likelihood


def test_flags_and_projects_that_cannot_work_are_refused_before_any_file_is_made(
    project, monkeypatch, capsys
):
    monkeypatch.setattr(venue, "Project", FakeProject.__base__)
    Path("project/starstream/installed.json").write_text('{"arithmetic_version": 1}')
    for words, cause in {
        SMALL: "runs arithmetic version 1",
        SMALL.replace("project", "."): "no BOINC project",
        SMALL.replace("--boinc project", "--queue 5"): "--queue belongs to --boinc",
        "status fit": "has no status.json",
    }.items():
        fit(words, status=1)
        assert cause in capsys.readouterr().err and not Path("fit").exists()


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.integers(0, 200), st.integers(0, 3), st.binary(max_size=6))
def test_a_damaged_report_is_read_or_refused(tmp_path_factory, place, dropped, inserted):
    sound = made_up_report(['{"arguments": [11, 1.25]}'])
    path = tmp_path_factory.getbasetemp() / "report"
    path.write_bytes(sound[:place] + inserted + sound[place + dropped :])
    try:
        [record] = reports.read_report(path, "nbody", 1, 1000)
    except reports.FaultyReport:
        assert path.read_bytes() != sound
    else:
        assert record == json.loads(path.read_bytes().splitlines()[-1])


def test_a_volunteer_s_message_cannot_steer_a_terminal():
    assert reports.cause_of({"failure": "λ\x1b[2J\r\ud800"}) == "λ?[2J??"
