"""A GPU that fails costs a line of the log and none of the result's bytes."""

import pytest
from faulty_opencl import faulty_gpu
from tasks import EVERY_STEP, TASKS, nbody

# Naming a device makes `auto` open it, however short the job.
AUTO = ("--device", "0")
# The length of a launch otherwise follows the clock, and so would their number.
SMALLEST_LAUNCHES = ("--gpu-target-frequency", "1e9")
GPU_TASKS = pytest.mark.parametrize("task", [TASKS["nbody"], TASKS["direct"]], ids=["nbody", "separation"])
FAULTS_AT_START = {
    "wrong result": ({"wrong_after": 0}, "OpenCL"),
    "failed build": ({"build_after": 0}, "injected build failure"),
    "lost in its test": ({"lost_after": 0}, "CL_OUT_OF_RESOURCES"),
}


def launches(run, bin_dir, task, *flags):
    """How many kernels a sound run launches before its device has passed the test, and in all."""
    log = run(task.program, *task.arguments, *flags, env=faulty_gpu(bin_dir, log="/dev/stderr")).stderr
    assert "Using the CPU" not in log
    return log[: log.index("Running on OpenCL")].count("launch "), log.count("launch ")


@GPU_TASKS
@pytest.mark.parametrize("fault", FAULTS_AT_START)
def test_a_device_that_fails_at_the_start_gets_no_work(task, fault, run, bin_dir, tmp_path, unbroken):
    faults, cause = FAULTS_AT_START[fault]
    environment = faulty_gpu(bin_dir, **faults)
    task.stage(tmp_path)
    assert (
        cause in run(task.program, *task.arguments, "--backend", "opencl", env=environment, status=7).stderr
    )
    assert {path.name for path in tmp_path.iterdir()} == set(task.inputs)

    log = run(task.program, *task.arguments, *AUTO, env=environment).stderr
    assert log.count("Using the CPU") == 1 and cause in log and "Running on CPU" in log
    assert task.results(tmp_path) == unbroken(task)


@GPU_TASKS
@pytest.mark.parametrize("saving", [EVERY_STEP, ("--checkpoint-interval", "-1")], ids=["saved", "unsaved"])
def test_the_cpu_takes_over_from_a_lost_device(task, saving, run, bin_dir, tmp_path, unbroken):
    task.stage(tmp_path)
    flags = (*AUTO, *SMALLEST_LAUNCHES, *saving)
    first, last = launches(run, bin_dir, task, *flags)
    for share in (0.1, 0.45, 0.9):
        for name in task.outputs:
            (tmp_path / name).unlink()
        environment = faulty_gpu(bin_dir, lost_after=first + int(share * (last - first)))
        log = run(task.program, *task.arguments, *flags, env=environment).stderr
        assert log.count("Using the CPU") == 1
        assert log.index("Running on OpenCL") < log.index("Using the CPU")
        assert task.results(tmp_path) == unbroken(task)


@GPU_TASKS
def test_a_named_back_end_that_is_lost_is_an_error_and_leaves_a_checkpoint(
    task, run, bin_dir, tmp_path, unbroken
):
    task.stage(tmp_path)
    flags = ("--backend", "opencl", *SMALLEST_LAUNCHES, *EVERY_STEP)
    first, last = launches(run, bin_dir, task, *flags)
    run(
        task.program,
        *task.arguments,
        *flags,
        env=faulty_gpu(bin_dir, lost_after=(first + last) // 2),
        status=7,
    )
    assert "Resuming from" in run(task.program, *task.arguments, "--backend", "cpu").stderr
    assert task.results(tmp_path) == unbroken(task)


def test_without_doubles_the_gpu_runs_the_tree_and_the_cpu_can_take_over(run, bin_dir, tmp_path, unbroken):
    task = TASKS["nbody"]
    task.stage(tmp_path)
    flags = (*task.arguments, *SMALLEST_LAUNCHES, *EVERY_STEP)
    log = run(task.program, *flags, *AUTO, env=faulty_gpu(bin_dir, no_fp64=1, log="/dev/stderr")).stderr
    assert "launch walk_groups" in log.partition("Running on OpenCL")[2] and "launch move_bodies" not in log
    assert task.results(tmp_path) == unbroken(task)
    first, last = log[: log.index("Running on OpenCL")].count("launch "), log.count("launch ")

    for faults in ({"wrong_after": 0}, {"lost_after": (first + last) // 2}):
        environment = faulty_gpu(bin_dir, no_fp64=1, **faults)
        for name in task.outputs:
            (tmp_path / name).unlink()
        assert run(task.program, *flags, *AUTO, env=environment).stderr.count("Using the CPU") == 1
        assert task.results(tmp_path) == unbroken(task)

    # Its checkpoint resumes on a GPU with doubles.
    for name in task.outputs:
        (tmp_path / name).unlink()
    run(task.program, *flags, "--backend", "opencl", env=environment, status=7)
    assert "Resuming from" in run(task.program, *flags, *AUTO, env=faulty_gpu(bin_dir)).stderr
    assert task.results(tmp_path) == unbroken(task)


@pytest.mark.parametrize(
    ("task", "status"), [(TASKS["direct"], 7), (nbody(bodies=40), 0)], ids=["separation", "sum"]
)
def test_a_job_that_needs_doubles_leaves_a_gpu_without_them(task, status, run, bin_dir, tmp_path, unbroken):
    environment = faulty_gpu(bin_dir, no_fp64=1)
    task.stage(tmp_path)
    log = run(task.program, *task.arguments, *AUTO, env=environment).stderr
    assert log.count("Using the CPU") == 1 and "lacks double precision" in log
    assert task.results(tmp_path) == unbroken(task)
    named = run(task.program, *task.arguments, "--backend", "opencl", env=environment, status=status)
    assert "lacks double precision" in named.stderr


def test_checkpoints_can_be_turned_off_for_a_gpu_alone(run, tmp_path):
    task = TASKS["direct"]
    task.stage(tmp_path)
    for backend, saves in (("opencl", False), ("cpu", True)):
        log = run(task.program, *task.arguments, "-k", "--backend", backend, *EVERY_STEP).stderr
        assert ("Checkpoint at" in log) == saves
