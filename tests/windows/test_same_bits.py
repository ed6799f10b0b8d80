"""Windows gives Linux's bytes, and each takes over the other's work."""

import re
import subprocess

import pinned_bits
import pytest
from tasks import EVERY_STEP, TASKS

ENGINES = {
    "scalar": ("--backend", "cpu", "--simd", "scalar"),
    "avx2": ("--backend", "cpu", "--simd", "avx2"),
    "avx512": ("--backend", "cpu", "--simd", "avx512"),
    "opencl": ("--backend", "opencl"),
}


@pytest.fixture(scope="module")
def simd_levels(systems):
    listing = subprocess.check_output([systems["Linux"] / "starstream", "devices"], text=True)
    return re.search(r"SIMD .*\(of (.*)\)", listing)[1].split(", ")


@pytest.mark.parametrize("engine", ENGINES)
def test_the_outputs_have_the_stored_digests(engine, systems, simd_levels):
    if engine != "opencl" and engine not in simd_levels:
        pytest.skip(f"this CPU lacks {engine}")
    found = {}
    for case in pinned_bits.CASES:
        found |= pinned_bits.measure(systems["Windows"], case, *ENGINES[engine])
    assert found == pinned_bits.stored(systems["Windows"])


@pytest.mark.parametrize("name", TASKS)
@pytest.mark.parametrize(("first", "second"), [("Linux", "Windows"), ("Windows", "Linux")])
def test_a_checkpoint_crosses_between_the_systems(first, second, name, systems, on_linux, tmp_path):
    task = TASKS[name]

    def run(system, *flags):
        command = [systems[system] / task.program, *task.arguments, "--backend", "cpu", *flags]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stderr

    task.stage(tmp_path)
    run(first, *EVERY_STEP, "--no-clean-checkpoint")
    for finished in (task.checkpoint, *task.outputs):
        (tmp_path / finished).unlink()
    assert float(re.search(r"Resuming from \S+previous at ([\d.]+)%", run(second))[1]) < 100
    assert task.results(tmp_path) == on_linux(task)
