"""Fixtures for the tests that run the programs, which are in STARSTREAM_BIN or else build/bin."""

import functools
import os
import subprocess
from pathlib import Path

import pytest
from boinc_client import Client, find_client

REPOSITORY = Path(__file__).resolve().parents[2]


@pytest.fixture(scope="session")
def repository():
    return REPOSITORY


@pytest.fixture(scope="session")
def bin_dir():
    return Path(os.environ.get("STARSTREAM_BIN", REPOSITORY / "build" / "bin")).resolve()


@pytest.fixture
def run(bin_dir, tmp_path):
    """run("milkyway_nbody", "-f", path, ...) runs a program in tmp_path, and returns its CompletedProcess.

    The exit status must be `status`: 0 by default, "refused" for any failure but a signal, None
    for anything. `env` adds to the environment. Other keywords go to subprocess.run.
    """

    def run_program(program, *arguments, status=0, env=None, cwd=tmp_path, timeout=300, **options):
        done = subprocess.run(
            [bin_dir / program, *map(str, arguments)],
            cwd=cwd,
            env={**os.environ, **(env or {})},
            timeout=timeout,
            capture_output=True,
            text=True,
            errors="replace",
            check=False,
            **options,
        )
        if status == "refused":
            assert done.returncode > 0, done.stderr
        elif status is not None:
            assert done.returncode == status, done.stderr
        return done

    return run_program


@pytest.fixture(scope="session")
def unbroken(bin_dir, tmp_path_factory):
    """unbroken(task) is the output files of an undisturbed run on the CPU of a task of tasks.py."""

    @functools.cache
    def results(task):
        folder = task.stage(tmp_path_factory.mktemp("unbroken"))
        command = [bin_dir / task.program, *task.arguments, "--backend", "cpu", "--nthreads", "1"]
        subprocess.run(command, cwd=folder, stdout=subprocess.DEVNULL, check=True, timeout=300)
        return task.results(folder)

    return results


@pytest.fixture(scope="session")
def client_programs(bin_dir):
    return find_client(bin_dir.parent / "tests" / "boinc-client")


@pytest.fixture
def client(client_programs, tmp_path):
    boinc = Client(client_programs, tmp_path / "boinc")
    yield boinc
    boinc.close()
