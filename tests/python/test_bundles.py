"""`--bundle` with `--report`: each run has the bits of the package's, or fails alone."""

import json
import signal
import subprocess
from pathlib import Path

import pytest
import starstream
from samples import CLUSTER, ENVIRONMENT, STARS, TRUTH, call

RUNS = [
    {"arguments": [12, 1.5, 200, 20]},
    {"arguments": [40, 1.5, 200, 20]},
    {"arguments": ["9.5", 1.25, 120, 40], "draw": 3},
    {"arguments": [12, 1.5, 200, 20], "draw": 1},
]


def bundle_command(runs, data, *flags, workunit=CLUSTER):
    Path("runs").write_text("".join(json.dumps(run) + "\n" for run in runs))
    files = ("-f", workunit, "-h", data, "--bundle", "runs", "--report", "report")
    return ["milkyway_nbody", *map(str, files), "--seed", "1", *flags]


def report():
    header, *lines = map(json.loads, Path("report").read_text().splitlines())
    assert header["runs"] == len(lines)
    return lines


def test_each_run_is_the_package_s_and_a_refused_one_fails_alone(data):
    call(*bundle_command(RUNS, data))
    for run, line in zip(RUNS, report(), strict=True):
        workunit = starstream.Workunit(CLUSTER, run["arguments"], seed=1, draw=run.get("draw", 0), data=data)
        try:
            found = starstream.run(workunit).likelihood
        except starstream.InputError as error:
            assert line == {"failure": str(error)} and "too heavy" in str(error)
        else:
            counts = {"measured_entries": found.measured_entries, "empty_entries": found.empty_entries}
            assert line == {"likelihood": found.total, **counts}


def test_a_batch_on_a_device_writes_the_same_report(data):
    call(*bundle_command(RUNS, data, "--report-histograms", "--nthreads", "1"))
    expected = Path("report").read_bytes()
    assert "lambdaBins = 10" in report()[0]["histogram"]
    call(*bundle_command(RUNS, data, "--report-histograms", "--backend", "opencl"))
    assert Path("report").read_bytes() == expected


@pytest.mark.parametrize("backend", ["cpu", "opencl"])
def test_a_bundle_resumes_after_each_interruption(data, backend):
    runs = [{"arguments": [10 + 4 * k, 1.5, 100, 400], "draw": k} for k in range(7)]
    call(*bundle_command(runs, data))
    expected = Path("report").read_bytes()
    Path("report").unlink()
    command = bundle_command(runs, data, "--checkpoint-interval", "0.001", "--verbose")
    for per_cent in (10, 40):
        with subprocess.Popen(
            [*command, "--backend", backend], env=ENVIRONMENT, stderr=subprocess.PIPE, text=True
        ) as process:
            for line in process.stderr:
                if line.startswith("Checkpoint at") and float(line.split()[2][:-1]) >= per_cent:
                    process.kill()
        assert process.returncode == -signal.SIGKILL
    assert "Resum" in call(*command).stderr
    assert Path("report").read_bytes() == expected


def test_an_endless_set_up_can_be_interrupted(data):
    runs = [RUNS[0], {"arguments": [12, 1.5, 200, 20, "slow"]}]
    command = bundle_command(runs, data, "--checkpoint-interval", "0.001", "--verbose")
    with subprocess.Popen(command, env=ENVIRONMENT, stderr=subprocess.PIPE, text=True) as process:
        next(line for line in process.stderr if line.startswith("Checkpoint at 50"))
        process.send_signal(signal.SIGINT)
        assert "Stopped at 50" in process.stderr.read()
    assert process.returncode == 130


@pytest.mark.parametrize(
    ("text", "flags", "cause"),
    [
        ("", (), "holds no run"),
        ('{"arguments": [1]}\n12 1.5\n', (), "line 2: a run is a JSON object"),
        ('{"arguments": [1], "seed": 2}', (), "a run is a JSON object"),
        ('{"arguments": [[1]]}', (), "a number or a string"),
        ('{"arguments": [], "draw": -1}', (), "a draw is a whole number"),
        ('{"arguments": []}', ("-z", "out"), "does not go with --histoout-file"),
        ('{"arguments": []}', ("12",), "not from both"),
        ('{"arguments": []}', ("--report", "runs"), "runs"),
    ],
)
def test_a_faulty_bundle_is_refused(data, text, flags, cause):
    command = bundle_command([], data, *flags)
    Path("runs").write_text(text)
    assert cause in call(*command, status=1).stderr
    assert Path("runs").read_text() == text and not Path("report").exists()


def test_a_stripe_s_report_has_every_bit_and_a_refused_set_fails_alone(stripe):
    good = stripe.file.values.tolist()
    bad = [*good[:-1], 0.0]
    Path("sets").write_text("".join(" ".join(map(repr, each)) + "\n" for each in (bad, good, bad)))
    call("milkyway_separation", "-a", TRUTH, "-s", STARS, "-f", "--bundle", "sets", "--report", "report")
    with pytest.raises(starstream.InputError) as refusal:
        stripe.evaluate(bad)
    failure = {"failure": str(refusal.value)}
    assert report() == [failure, {"likelihood": stripe.evaluate(good).likelihood}, failure]
