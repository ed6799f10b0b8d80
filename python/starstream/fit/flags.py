"""The command line of `starstream-fit`."""

import argparse
import dataclasses
from collections.abc import Callable
from pathlib import Path
from typing import Any

from starstream._program import finite, new_parser, stripe_flags
from starstream.fit.boinc import flags as boinc_flags
from starstream.fit.nbody_search import LIMITS, NbodySearch
from starstream.fit.posterior.rounds import MOST_RUNS, Round


def _count(least: int, most: int = 100_000) -> Callable[[str], int]:
    def integer(word: str) -> int:
        if not least <= int(word) <= most:
            raise argparse.ArgumentTypeError(f"{word} is not from {least} to {most}")
        return int(word)

    return integer


def parser() -> argparse.ArgumentParser:
    top = new_parser(
        "starstream-fit", "Finds the parameters with the best likelihood. The same command resumes."
    )
    commands = top.add_subparsers(dest="kind", required=True)

    nbody = commands.add_parser("nbody", add_help=False, help="fit a workunit's arguments to a histogram")
    _workunit_flags(nbody)
    add = nbody.add_argument_group("search").add_argument
    add(
        "--population",
        type=_count(*LIMITS["population"]),
        metavar="N",
        help="models in a generation (8 for each free parameter)",
    )
    add(
        "--generations",
        type=_count(*LIMITS["generations"]),
        metavar="N",
        help="after the first (%(default)s)",
    )
    add(
        "--tolerance",
        type=finite,
        metavar="X",
        help="stop once the likelihoods spread no more (%(default)g)",
    )
    add(
        "--finalists",
        type=_count(*LIMITS["finalists"]),
        metavar="N",
        help="the best models, to be scored again (%(default)s)",
    )
    add(
        "--draws",
        type=_count(*LIMITS["draws"]),
        metavar="N",
        help="fresh draws of each finalist's bodies (%(default)s)",
    )
    add(
        "--draw",
        type=_count(*LIMITS["draw"]),
        metavar="N",
        help="the search's draw of the bodies (%(default)s)",
    )
    _shared_flags(nbody, add, backend="auto")
    nbody.set_defaults(**dataclasses.asdict(NbodySearch()))

    separation = commands.add_parser("separation", help="fit a halo and streams to a stripe")
    stripe_flags(separation)
    separation.set_defaults(draw=0)
    separation.add_argument("--bounds", metavar="FILE", help="TOML or a search file, over the bounds of -a")
    add = separation.add_argument_group("search").add_argument
    add("--restarts", type=_count(0), default=16, metavar="N", help="0 only climbs from the start (16)")
    add("--batch", type=_count(1), default=8, metavar="N", help="restarts that run side by side (8)")
    add(
        "--population",
        type=_count(5),
        metavar="N",
        help="when a stream is placed (30), or of --boinc's evolution",
    )
    add(
        "--generations",
        type=_count(0),
        metavar="N",
        help="when a stream is placed (10), or with --boinc (100)",
    )
    _shared_flags(separation, add, backend="cpu")

    posterior = commands.add_parser(
        "posterior", add_help=False, help="measure a workunit's arguments, with intervals"
    )
    _workunit_flags(posterior)
    _posterior_flags(posterior)
    _hardware_flags(posterior, backend="auto")

    status = commands.add_parser("status", help="show how a search with --boinc stands")
    status.add_argument(
        "output", nargs="?", type=Path, default=Path("fit"), metavar="FOLDER", help="its output folder (fit)"
    )
    return top


def _workunit_flags(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("--help", action="help", help="show this and exit")
    add("-f", "--input-file", required=True, metavar="FILE", help="the workunit")
    add("-h", "--histogram-file", required=True, metavar="FILE", help="the data")
    add("--bounds", required=True, metavar="FILE", help="TOML: the script's arguments, in order")


def _round(word: str) -> Round:
    runs, *changes = word.split(",")
    try:
        values = {name.strip(): finite(value) for name, value in (each.split("=") for each in changes)}
        return Round(_count(1, MOST_RUNS)(runs), values)
    except ValueError:
        raise argparse.ArgumentTypeError(f"{word} is not like 2000 or 2000,bodies=4000") from None


def _posterior_flags(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("-o", "--output", type=Path, default=Path("posterior"), metavar="FOLDER", help="(posterior)")
    add("--bank", type=Path, metavar="FILE", help="the runs, which other data can share (FOLDER/bank.sqlite)")
    add("--both-beta-signs", action="store_true", help="also with the data's mean beta reversed")
    add("-q", "--quiet", action="store_true", help="no progress")
    add = command.add_argument_group("runs").add_argument
    add("--runs", type=_count(1, MOST_RUNS), default=1000, metavar="N", help="in the last round (1000)")
    rounds: dict[str, Any] = {
        "type": _round,
        "action": "append",
        "default": [],
        "metavar": "N[,NAME=VALUE...]",
    }
    add("--narrow", **rounds, help="an earlier round, which narrows the box; it may change fixed arguments")
    add("--check", **rounds, help="run the best model N times more, and compare that with the bank")
    add("--runs-only", action="store_true", help="fill the bank, and leave the posterior for later")
    add("--seed", type=int, default=1, metavar="N", help="of the points, and of every simulation (1)")


def _shared_flags(command: argparse.ArgumentParser, add: Callable[..., object], backend: str) -> None:
    add("--seed", type=int, default=1, metavar="N", help="of the search, and of every simulation (1)")
    start = command.add_mutually_exclusive_group().add_argument
    start(
        "--start", type=Path, metavar="FILE", help="start from a result.json or a separation parameter file"
    )
    start("--ignore-start", action="store_true", help="search from the bounds alone")
    add = command.add_argument
    add(
        "-o",
        "--output",
        type=Path,
        default=Path("fit"),
        metavar="FOLDER",
        help="for journal and results (fit)",
    )
    add("-q", "--quiet", action="store_true", help="no progress bar")

    add = command.add_argument_group("sweep").add_argument
    add(
        "--sweep",
        metavar="NAME",
        help="scan one parameter, the others being the folder's result or the start",
    )
    add(
        "--range",
        type=finite,
        nargs=2,
        metavar=("MIN", "MAX"),
        help="(5 standard errors, or else the bounds)",
    )
    add("--points", type=_count(2), default=21, metavar="N", help="(21)")
    _hardware_flags(command, backend)


def _hardware_flags(command: argparse.ArgumentParser, backend: str) -> None:
    boinc_flags.add_flags(command)
    add = command.add_argument_group("hardware, which changes no result").add_argument
    add(
        "--workers",
        type=_count(1, 1024),
        metavar="N",
        help="evaluations at once (two for each GPU, or else one for each core)",
    )
    add("--nthreads", type=_count(1, 1024), metavar="N", help="for each worker (its share of the cores)")
    add("--backend", choices=("auto", "cpu", "cuda", "opencl"), default=backend, help=f"({backend})")
    add("--platform", type=_count(0), metavar="N", help="an OpenCL platform")
    add("--device", type=_count(0), metavar="N", help="one GPU for all workers (each takes the next)")
