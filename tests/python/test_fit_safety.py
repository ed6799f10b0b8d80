"""`starstream-fit` loses no file, mixes no inputs, and crowns no lucky or empty model."""

import json
import re
import shutil
import statistics
from pathlib import Path

import pytest
import starstream
from samples import CLUSTER, STARS, TRUTH, call
from starstream.fit import finals
from starstream.fit.command import main
from starstream.fit.journal import Journal
from starstream.fit.verdict import Counted, merit

FIT = "nbody -f model.lua -h data.hist --bounds b.toml -q "
FIT += "--population 5 --generations 2 --finalists 3 --draws 4"
JOURNAL, RESULT = Path("fit/journal.jsonl"), Path("fit/result.json")
HEAVY_BODY = "-1 1 -14 -9 12 -150 80 100 {}\n"
OPENS_A_FILE = """
local own = makeBodies
function makeBodies() return own(), predefinedModels.manual_bodies{ body_file = "extra.bodies" } end
"""


@pytest.fixture(autouse=True)
def inputs(in_scratch_folder, data):
    shutil.copy(data, "data.hist")
    workunit()
    bounds()


def workunit(addition=""):
    Path("model.lua").write_text(CLUSTER.read_text() + addition)


def bounds(mass="[4, 29]", bodies="400"):
    Path("b.toml").write_text(f"mass = {mass}\nradius = 1.5\nbodies = {bodies}\nsteps = 20\n")


def fit(flags=""):
    return main(f"{FIT} --workers 1 {flags}".split())


def result(path=RESULT):
    return json.loads(Path(path).read_text())


def records():
    return [json.loads(line) for line in JOURNAL.read_text().splitlines()[1:]]


def test_the_best_mean_wins_even_where_the_workunit_ignores_the_seed(capsys):
    workunit("argSeed = 7")
    assert fit() == 0
    found, mass, by_mass = result(), None, {}
    for record in records():
        mass = record["set"].get("mass", mass)
        if "draw" in record:
            by_mass.setdefault(mass, []).append(record["likelihood"])
    best = max(by_mass, key=lambda mass: statistics.mean(by_mass[mass]))
    assert [len(set(likelihoods)) for likelihoods in by_mass.values()] == [4, 4, 4]
    assert found["parameters"]["mass"]["value"] == best
    assert found["mean_likelihood"] == pytest.approx(statistics.mean(by_mass[best]))
    assert found["mean_error"] == pytest.approx(statistics.stdev(by_mass[best]) / 2)

    again = starstream.run("model.lua", [best, 1.5, 400, 20], seed=1, draw=found["draw"], data="data.hist")
    counted = Counted(
        again.likelihood.total, again.likelihood.measured_entries, again.likelihood.empty_entries
    )
    assert counted == tuple(found[name] for name in Counted._fields) and counted.measured_entries > 0
    assert f"{found['mean_likelihood']:.6f} +- " in capsys.readouterr().out


def test_the_fresh_draws_resume_from_the_journal():
    assert fit() == 0
    unbroken, lines = result(), JOURNAL.read_text().splitlines(keepends=True)
    RESULT.unlink()
    JOURNAL.write_text("".join(lines[:-5]))
    assert fit() == 0
    assert result() == unbroken and len(records()) == len(lines) - 1


def test_a_model_that_lacks_most_entries_comes_after_every_other():
    ranked = [Counted(-9e6, 32, 16), Counted(-900, 32, 17), Counted(-400, 32, 32), "failed"]
    assert sorted(ranked, key=merit) == ranked[::-1]
    lucky = finals.Finalist((1.0,), {1: Counted(-1, 4, 4), 2: Counted(-9, 4, 0), 3: Counted(-9, 4, 0)})
    steady = finals.Finalist((2.0,), dict.fromkeys((1, 2, 3), Counted(-8, 4, 0)))
    assert lucky.mean > steady.mean and lucky.rank < steady.rank


def test_a_fit_whose_models_are_all_empty_has_no_winner(capsys):
    bounds(bodies="12")
    assert fit() == 1
    assert "lacks most of the data's" in capsys.readouterr().err and not RESULT.exists()
    assert fit("--sweep mass --points 2") == 0
    sweep = result("fit/sweep-mass.json")
    assert sweep["empty_entries"] == [sweep["measured_entries"]] * 2


def test_a_diverging_model_is_one_failure_and_the_summary_says_so(capsys):
    workunit("function makePotential() return function(x) return 0 * sqrt(16 - mass), 0, 0 end end")
    assert fit() == 0
    found = result()
    assert found["parameters"]["mass"]["value"] < 16
    assert list(found["failure_causes"].values()) == [found["failures"]] != [0]
    assert re.search(f"{found['failures']} evaluations? failed", capsys.readouterr().out)


def test_a_shorter_fit_never_replaces_a_better_result(capsys):
    assert fit("--generations 4") == 0
    longer = RESULT.read_text()
    assert fit("--generations 0 --draws 2") == 0
    assert RESULT.read_text() == longer and "nothing better" in capsys.readouterr().out

    Path("s.toml").write_text("q = [0.3, 1]")
    stripe = f"separation -f -a {TRUTH} -s {STARS} --bounds s.toml --restarts 0 -q -o stripe".split()
    assert main(stripe) == 0
    better = {**result("stripe/result.json"), "likelihood": -1.0}
    Path("stripe/result.json").write_text(json.dumps(better))
    assert main(stripe) == 0 and result("stripe/result.json") == better


def test_a_result_outside_the_new_bounds_is_kept_beside_the_new_one():
    assert fit() == 0
    first = result()
    bounds(mass="[25, 29]")
    assert fit() == 0
    assert result("fit/result.1.json") == first and result()["parameters"]["mass"]["value"] >= 25


@pytest.mark.parametrize("launcher", ["", "mpirun -n 2"])
def test_a_changed_file_of_the_workunit_refuses_the_folder(launcher, capsys):
    workunit(OPENS_A_FILE)
    Path("extra.bodies").write_text(HEAVY_BODY.format(1))
    call(f"{launcher} starstream-fit {FIT}")
    before = JOURNAL.read_text()
    Path("extra.bodies").write_text(HEAVY_BODY.format(50))
    assert fit() == 1
    assert "differs in extra.bodies" in capsys.readouterr().err and JOURNAL.read_text() == before


def test_a_fit_goes_on_once_a_missing_file_is_there():
    workunit(OPENS_A_FILE)
    assert fit() == 1
    Path("extra.bodies").write_text(HEAVY_BODY.format(1))
    assert fit() == 0 and result()["failures"] == 0


def test_edits_during_a_fit_change_nothing(monkeypatch):
    workunit(OPENS_A_FILE)
    Path("extra.bodies").write_text(HEAVY_BODY.format(1))
    assert fit("-o calm") == 0
    add = Journal.add

    def add_and_edit(*arguments):
        for name in ("model.lua", "data.hist", "extra.bodies"):
            Path(name).write_text("in the middle of an edit")
        add(*arguments)

    monkeypatch.setattr(Journal, "add", add_and_edit)
    assert fit() == 0
    assert JOURNAL.read_text() == Path("calm/journal.jsonl").read_text()
    assert result()["problem"] == result("calm/result.json")["problem"]


@pytest.mark.parametrize(
    ("flags", "name", "original"),
    [
        (f"{FIT} -h", "best.hist", "data.hist"),
        (f"{FIT} --bounds", "journal.jsonl", "b.toml"),
        (f"{FIT} --sweep mass -f", "sweep-mass.json", "model.lua"),
        (f"separation -s {STARS} --bounds s.toml -a", "best.lua", TRUTH),
    ],
)
def test_no_file_of_the_folder_replaces_an_input(flags, name, original, capsys):
    Path("s.toml").write_text("q = [0.3, 1]")
    Path("fit").mkdir()
    shutil.copy(original, f"fit/{name}")
    assert main([*flags.split(), f"./fit/{name}"]) == 1
    assert "would be overwritten" in capsys.readouterr().err
    assert [path.read_bytes() for path in Path("fit").iterdir()] == [Path(original).read_bytes()]


@pytest.mark.parametrize(
    "parameters",
    ['{"mass": 12}', "[12]", "null", '{"mass": {}}', '{"mass": {"value": "12"}}', '{"mass": {"value": NaN}}',
     '{"mass": {"value": 1' + "0" * 400 + "}}", '{"radius": {"value": 1}}', "[" * 5000],
    ids=lambda text: text[:30],
)  # fmt: skip
def test_a_faulty_start_is_refused_by_name(parameters, capsys):
    Path("start.json").write_text(
        f'{{"format": "starstream-fit result", "version": 1, "parameters": {parameters}}}'
    )
    assert fit("--start start.json") == 1
    assert "start.json" in capsys.readouterr().err and not Path("fit").exists()
