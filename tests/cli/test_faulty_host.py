"""A host whose arithmetic is wrong reports nothing."""

import platform

import pytest
from tasks import TASKS


@pytest.mark.skipif(platform.machine() != "x86_64", reason="only x86-64 programs call the C library's fma")
@pytest.mark.parametrize("backend", ["cpu", "opencl"])
@pytest.mark.parametrize("name", ["nbody", "bundle"])
def test_an_inexact_fma_is_refused(name, backend, run, bin_dir, tmp_path):
    task = TASKS[name]
    task.stage(tmp_path)
    library = bin_dir.parent / "tests" / "libinexact_fma.so"
    done = run(
        task.program, *task.arguments, "--backend", backend, env={"LD_PRELOAD": str(library)}, status=1
    )
    assert "arithmetic is faulty" in done.stderr and "likelihood" not in done.stderr
    assert {path.name for path in tmp_path.iterdir()} == set(task.inputs)
