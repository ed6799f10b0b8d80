"""What the package's two programs share."""

import signal
import subprocess
import sys

import pytest

INTERRUPTED = """
import signal, sys
from starstream._program import run_program

def work():
    try:
        signal.raise_signal(signal.SIGINT)
    finally:
        if sys.argv[1] == "twice":
            signal.raise_signal(signal.SIGINT)

signal.signal(signal.SIGINT, signal.default_int_handler)
status = run_program("program", work)
assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
sys.exit(status)
"""


@pytest.mark.parametrize(
    ("times", "status", "message"), [("once", 130, "program: interrupted\n"), ("twice", -signal.SIGINT, "")]
)
def test_one_interrupt_ends_the_work_in_order_and_a_second_kills(times, status, message):
    done = subprocess.run(
        [sys.executable, "-c", INTERRUPTED, times], capture_output=True, text=True, check=False
    )
    assert (done.returncode, done.stderr) == (status, message)
