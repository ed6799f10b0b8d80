"""The separation command, on the mock stripe of workunits/."""

import re
import shutil

import pytest

PROGRAM = "milkyway_separation"
INPUTS = ("-f", "-a", "mock_stripe.lua", "-s", "mock_stripe_stars.txt")
TRUTH = (0.998, 0.55, -0.8, 391, 26, 1.0, 0.6, 3.5, -2.0, 362, 15, 2.0, 0.4, 0.8)
OTHER = (0.99, 0.7, -1, 388, 22, 1.2, -0.8, 5, -1.5e-05, 365, 18, 1.8, 0.6, 1.5)


@pytest.fixture(autouse=True)
def mock_stripe(repository, tmp_path):
    for path in (repository / "workunits").glob("mock_stripe*"):
        shutil.copy(path, tmp_path)


def likelihoods(done):
    return re.findall(r"<search_likelihood\d*> (\S+) <", done.stderr)


def test_the_example_scores_and_leaves_nothing_behind(run, tmp_path):
    before = set(tmp_path.iterdir())
    done = run("starstream", "separation", *INPUTS)
    assert float(likelihoods(done)[0]) == pytest.approx(-2.583531127839, abs=1e-10)
    assert done.stdout == ""
    assert set(tmp_path.iterdir()) == before


def test_the_example_is_the_mock_that_its_file_describes(run, tmp_path):
    done = run(PROGRAM, "-f", "-a", "mock_stripe.lua", "--mock", 8000, "--seed", 1)
    assert done.stdout == (tmp_path / "mock_stripe_stars.txt").read_text()
    assert "MOCK" in done.stdout.splitlines()[0]


def test_a_bundle_gives_each_sets_own_result_from_a_file_or_the_command_line(run, tmp_path):
    alone = likelihoods(run(PROGRAM, *INPUTS, *OTHER)) + likelihoods(run(PROGRAM, *INPUTS))
    assert float(alone[0]) < float(alone[1])
    assert (
        likelihoods(run(PROGRAM, *INPUTS, "-np", 28, "-p", *OTHER, *TRUTH, "--device", 0, "--backend", "cpu"))
        == alone
    )

    (tmp_path / "sets.csv").write_text(
        "".join(",".join(map(str, row)) + "\r\n" for row in (OTHER, TRUTH) * 5)
    )
    done = run(PROGRAM, *INPUTS, "-a", "mock_stripe_search.txt", "--bundle", "sets.csv", "-t")
    assert likelihoods(done) == alone * 5
    assert (tmp_path / "results.txt").read_text() == alone[1]


def test_results_and_members_are_the_same_bytes_on_every_back_end(run, tmp_path):
    outputs = set()
    for flags in (
        "--backend cpu --nthreads 1 --simd scalar",
        "--backend cpu --nthreads 3",
        "--backend opencl",
    ):
        done = run(PROGRAM, *INPUTS, *flags.split(), "--result", "result", "-o", "members", "-e", 5)
        outputs.add((done.stdout, (tmp_path / "result").read_text(), (tmp_path / "members").read_text()))
    ((summary, _, members),) = outputs
    labels = [line.split()[0] for line in members.splitlines()]
    assert len(labels) == 8000
    assert re.findall(r"(\d+) stars separated", summary) == [str(labels.count(k)) for k in "12"]


def test_a_stream_in_a_cut_is_warned_of(run, tmp_path):
    with (tmp_path / "mock_stripe.lua").open("a") as script:
        script.write("area[2] = area[1]")
    done = run(PROGRAM, *INPUTS)
    assert "stream 2 lies almost wholly in a cut" in done.stderr
    assert float(likelihoods(done)[0]) == -999


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (("-s", "absent.txt"), "absent.txt"),
        (("-s", "mock_stripe.lua"), "mock_stripe.lua, line 1"),
        (("--integral", "slow"), "slow"),
        (("-o", "absent/members"), "absent/members"),
        (("-o", "mock_stripe_stars.txt"), "overwritten"),
        (("--mock", 5, "--result", "tags", "-t"), "nothing for --result and --print-likelihood-text"),
        (("--mock", 0), "--mock"),
        (("--mock", 5, *TRUTH, *TRUTH), "one set"),
        (("--bundle", "sets", *TRUTH), "not from both"),
        (TRUTH[:-1], "13 numbers"),
        ((*TRUTH, *TRUTH[:-1], 0), "set 2: stream 2: sigma"),
    ],
)
def test_refusals_come_before_any_work(run, flags, message):
    # The direct integral would take a minute.
    done = run(PROGRAM, *INPUTS, "--integral", "direct", *flags, status=1)
    assert message in done.stderr
    assert "Running on" not in done.stderr


@pytest.mark.parametrize(
    ("change", "message"),
    [("wedge = 80", "8000 in nu"), ("area[1].mu_max = 360", "0 in nu"), ("area[1].r_max = 18", "0 in mu")],
)
def test_stars_outside_the_stripe_are_refused(run, tmp_path, change, message):
    with (tmp_path / "mock_stripe.lua").open("a") as script:
        script.write(change)
    log = run(PROGRAM, *INPUTS, status=1).stderr
    assert "lie outside stripe" in log and "Running on" not in log
    assert message in log


def test_joined_star_files_are_scored_whole(run, tmp_path):
    stars = (tmp_path / "mock_stripe_stars.txt").read_text()
    (tmp_path / "joined.txt").write_text(stars + stars)
    assert "16000 total stars" in run(PROGRAM, *INPUTS, "-s", "joined.txt", "-o", "members").stdout


def test_no_arguments_print_the_usage(run):
    assert "--star-points-file" in run(PROGRAM, status=1).stderr
