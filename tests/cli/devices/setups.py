"""What the tests of scripts/test-devices share. No file here is named test_*, so scripts/test skips them."""

import os
import re
import subprocess
from pathlib import Path

import pinned_bits

DRIVERS = Path(os.environ["STARSTREAM_DRIVERS"])
INTEL = {"OCL_ICD_VENDORS": str(DRIVERS / "intel/lib/libintelocl.so")}
RUSTICL = {
    "OCL_ICD_VENDORS": str(DRIVERS / "mesa/usr/lib/x86_64-linux-gnu/libRusticlOpenCL.so.1"),
    "RUSTICL_ENABLE": "llvmpipe",
    "LP_CL": "1",
    "MESA_SHADER_CACHE_DIR": str(DRIVERS / "mesa-cache"),
}
OCLGRIND = {
    "OCL_ICD_VENDORS": "/usr/lib/oclgrind/liboclgrind-rt-icd.so",
    # Oclgrind 21.10 lacks an intrinsic that LLVM leaves where it inlines a function which returns a struct.
    "OCLGRIND_BUILD_OPTIONS": "-Dalways_inline=noinline",
    "OCLGRIND_DATA_RACES": "1",
    "OCLGRIND_CHECK_API": "1",
}


def assert_stored_digests(bin_dir, monkeypatch, environment, cases):
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    for case in cases:
        expected = {name: x for name, x in pinned_bits.stored(bin_dir).items() if name.split("/")[0] == case}
        assert pinned_bits.measure(bin_dir, case, "--backend", "opencl") == expected


def assert_stepping_tests_pass(bin_dir, environment, *patterns):
    """Each of them compares the CPU with the environment's devices, with their doubles and without."""
    done = subprocess.run(
        [bin_dir.parent / "tests/bin/stepping_tests", f"--gtest_filter={':'.join(patterns)}"],
        env={**os.environ, "CUDA_VISIBLE_DEVICES": "", **environment},
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert len(re.findall(r"\[ +OK \]", done.stdout)) >= len(patterns)
