"""Fixtures for the Windows programs. scripts/test-windows builds them and starts Wine."""

import os
import subprocess
from pathlib import Path

import pytest

BUILD = Path(__file__).resolve().parents[2] / "build"


@pytest.fixture(scope="session")
def tree():
    return BUILD / "windows"


@pytest.fixture(scope="session")
def systems(tree):
    """The folder of each system's programs."""
    return {"Linux": Path(os.environ.get("STARSTREAM_BIN", BUILD / "bin")), "Windows": tree / "wine"}


@pytest.fixture(scope="session")
def on_linux(systems, tmp_path_factory):
    """on_linux(task) is the output files of an undisturbed run there."""

    def results(task):
        folder = task.stage(tmp_path_factory.mktemp("linux"))
        command = [systems["Linux"] / task.program, *task.arguments, "--backend", "cpu"]
        subprocess.run(command, cwd=folder, stdout=subprocess.DEVNULL, check=True)
        return task.results(folder)

    return results
