"""The flags of `--boinc`."""

import argparse
from pathlib import Path

from starstream._program import finite
from starstream.fit.boinc.sender import Policy


def add_flags(command: argparse.ArgumentParser) -> None:
    def positive(word: str) -> float:
        if not 0 < finite(word) <= 100_000:
            raise argparse.ArgumentTypeError(f"{word} is not above 0 and at most 100000")
        return float(word)

    def count(word: str) -> int:
        positive(word)
        return int(word)

    add = command.add_argument_group("volunteers").add_argument
    add(
        "--boinc",
        type=Path,
        metavar="PROJECT",
        help="run on the volunteers of the BOINC project in this folder",
    )
    add("--queue", type=count, metavar="N", help=f"workunits to keep waiting for hosts ({Policy.queue})")
    add(
        "--task-minutes",
        type=positive,
        metavar="X",
        help=f"one core's work in a bundle ({Policy.task_minutes})",
    )
    add(
        "--deadline-hours",
        type=positive,
        metavar="X",
        help=f"a host's time for a task ({Policy.deadline_hours})",
    )
