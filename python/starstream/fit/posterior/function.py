"""`starstream.posterior`: the posterior of a Python function from parameters to a Model."""

import contextlib
import tempfile
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from threading import Event
from typing import Any, NamedTuple

import numpy as np
from matplotlib.figure import Figure

from starstream import units
from starstream._common import AnyPath, FileGuard, checked_seed, whole_number
from starstream.errors import InputError
from starstream.fit.models import FunctionProblem
from starstream.fit.posterior import output, report
from starstream.fit.posterior.bank import Bank
from starstream.fit.posterior.progress import allowed_cores
from starstream.fit.posterior.rounds import MOST_RUNS, Plan, Round
from starstream.fit.posterior.runs import BankProblem, Binned, Run, Source, local_source
from starstream.fit.posterior.study import Study
from starstream.fit.verdict import Trial
from starstream.fit.workers import Hardware, local_workers
from starstream.model import Model
from starstream.workunit import Workunit


class Estimate(NamedTuple):
    """One quantity's median and central intervals. They are NaN if the bank is too small to give any."""

    median: Any
    interval68: Any
    interval95: Any
    sound: bool
    note: str | None
    """Why it is not sound."""


class Posterior:
    """Printing it gives the program's summary."""

    parameters: dict[str, Estimate]
    """The free ones, in the units of their bounds."""
    derived: dict[str, Estimate]
    """"total_mass" and "mass_within_300pc", as quantities in solar masses."""
    samples: dict[str, Any]
    """Of all those, with equal weights."""
    sound: bool
    problems: list[str]
    details: dict[str, Any]
    """What `posterior.json` holds."""
    beta_reversed: "Posterior | None" = None
    """For the other sign of the data's mean β, if that was asked for."""

    def __init__(self, result: output.Result, unit_of: Mapping[str, Any]) -> None:
        solar = units.mass.quantity(1).unit
        self._result, self.details = result, result.content
        self.parameters = {
            name: _estimate(each, unit_of[name]) for name, each in self.details["parameters"].items()
        }
        self.derived = {name: _estimate(each, solar) for name, each in self.details["derived"].items()}
        self.samples = {
            name: _in(values, unit_of[name] if name in self.parameters else solar)
            for name, values in result.samples.items()
        }
        self.sound = self.details["sound"]
        self.problems = [problem["message"] for problem in self.details["problems"]]

    def corner(self) -> Figure:
        return self._result.corner()

    def histograms(self) -> Figure:
        """The data beside the posterior's."""
        return self._result.histograms()

    def __repr__(self) -> str:
        return report.summary(self.details)


def _in(values: Any, unit: Any) -> Any:
    return values if unit is None else values * unit


def _estimate(entry: dict[str, Any], unit: Any) -> Estimate:
    median = np.nan if entry["median"] is None else entry["median"]
    inner, outer = (_in(np.array(entry[key] or [np.nan] * 2), unit) for key in ("interval68", "interval95"))
    return Estimate(_in(median, unit), inner, outer, entry["sound"], entry["note"])


def posterior(
    function: Callable[..., Model | Workunit],
    bounds: Mapping[str, Any],
    *,
    runs: int = 1000,
    narrow: Sequence[int | Mapping[str, Any]] = (),
    check: Sequence[int | Mapping[str, Any]] = (),
    both_beta_signs: bool = False,
    seed: int = 1,
    folder: AnyPath | None = None,
    bank: AnyPath | None = None,
    backend: str = "auto",
    device: int | None = None,
    platform: int | None = None,
    workers: int | None = None,
    threads: int | None = None,
    quiet: bool = False,
) -> Posterior:
    """The posterior of the parameters of `function`, which returns a Model with data.

    `function` and `bounds` are as for `starstream.fit`, and the bounds are the priors. Each of `narrow` is an
    earlier round, and each of `check` has the best model run again: a number of runs, or a dict of "runs"
    and other values for fixed parameters. With a `folder` or a `bank`, the same call resumes, more `runs` add
    to the bank, and other data on the same grid need no new runs. docs/posterior.md has the rest.
    """
    problem = FunctionProblem(function, bounds)
    if not isinstance(backend, str):
        raise InputError("each worker has its own engine: give backend as a name, with device and threads")
    workers = None if workers is None else whole_number(workers, "workers", 1, 1024)
    threads = None if threads is None else whole_number(threads, "threads", 1, 1024)
    plan = Plan(
        whole_number(runs, "runs", 1, MOST_RUNS),
        _rounds(narrow, "narrow", problem),
        _rounds(check, "check", problem),
        both_beta_signs,
        checked_seed(seed),
        quiet,
        allowed_cores(workers, threads),
    )
    files, stop = FileGuard(pin_all=True), Event()
    study = Study(problem, problem.parameters, plan, files)
    banked: Any = BankProblem(problem)
    team = local_workers(banked, Hardware(backend, device, platform, threads), workers, files, stop)
    source = local_source(team, stop)
    with tempfile.TemporaryDirectory() if folder is None else contextlib.nullcontext(folder) as top:
        path = Path(top, output.BANK) if bank is None else Path(bank)
        folders = output.prepare(Path(top), path, both_beta_signs, files)
        with study.open_bank(path) as opened:
            _require_same_function(opened, source)
            opened.forget_failures()  # the function may have been mended
            results = [output.Result(findings) for findings in study.run(opened, source)]
            if folder is not None:
                for each, result in zip(folders, results, strict=True):
                    result.write(each)
    first, *others = (Posterior(result, problem._units) for result in results)
    first.beta_reversed = others[0] if others else None
    return first


def _rounds(given: Any, keyword: str, problem: FunctionProblem) -> list[Round]:
    rounds = []
    for entry in given if isinstance(given, list | tuple) else [given]:
        changes = dict(entry) if isinstance(entry, Mapping) else {"runs": entry}
        runs = whole_number(changes.pop("runs", None), f"the runs of {keyword}", 1, MOST_RUNS)
        if unknown := changes.keys() - {p.name for p in problem.parameters}:
            raise InputError(f"{keyword}: the bounds have no number {min(unknown)!r}")
        rounds.append(Round(runs, {name: problem._number(name, value) for name, value in changes.items()}))
    return rounds


def _require_same_function(bank: Bank, source: Source) -> None:
    """No digest covers all that a function reads. But any change to its models moves a histogram's bits."""

    def contents(run: Run | None) -> Any:
        if not isinstance(run, Binned):
            return run
        histogram = run.histogram()
        columns = [histogram.fraction, *histogram.statistics.values()]
        return histogram.particle_mass, np.array(columns).tobytes()

    def compare(trial: Trial, run: Run) -> None:
        if contents(run) != contents(bank.get(trial)):
            raise InputError(
                f"the function no longer gives the histograms that {bank.path} holds: choose another bank"
            )

    if witness := bank.first_success():
        source([witness], compare)
