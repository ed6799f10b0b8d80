"""Runs a command with mounts and a network of its own, which need no privilege and end with it."""

import functools
import subprocess

import pytest

UNSHARE = ["unshare", "--map-root-user", "--mount", "--net"]


@functools.cache
def refusal():
    trial = subprocess.run([*UNSHARE, "true"], capture_output=True, text=True, check=False)
    return trial.stderr if trial.returncode else None


def in_namespaces(set_up, command):
    """The command line that runs the shell text `set_up` and then becomes `command`."""
    if refusal():
        pytest.skip(f"this system allows no user namespace: {refusal()}")
    return [*UNSHARE, "sh", "-c", f'{set_up} && exec "$@"', "sh", *map(str, command)]
