"""Paths and commands that the tests share."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[2]
WORKUNITS = REPOSITORY / "workunits"
BIN = Path(os.environ.get("STARSTREAM_BIN", REPOSITORY / "build" / "bin")).resolve()

CLUSTER = Path(__file__).with_name("cluster.lua")
ARGUMENTS = (12, 1.5, 400, 20)

TRUTH = WORKUNITS / "mock_stripe.lua"
SEARCH = WORKUNITS / "mock_stripe_search.txt"
STARS = WORKUNITS / "mock_stripe_stars.txt"

ENVIRONMENT = {
    **os.environ,
    "PATH": os.pathsep.join([str(Path(sys.executable).parent), str(BIN), os.environ["PATH"]]),
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_btl": "self,vader",
}


def call(*words, status=0, env=None):
    """Runs a command in the working folder. One string is split as a shell would."""
    command = shlex.split(words[0]) if len(words) == 1 else [str(word) for word in words]
    done = subprocess.run(
        command, env={**ENVIRONMENT, **(env or {})}, capture_output=True, text=True, timeout=600, check=False
    )
    assert done.returncode == status, done.stderr
    return done


def tag(log, name="search_likelihood"):
    """The text of a result tag."""
    return log.split(f"<{name}>")[1].split("<")[0].strip()
