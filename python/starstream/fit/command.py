"""`starstream-fit`: from the flags to the result."""

import contextlib
import math
import sys
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path
from threading import Event
from typing import Any

import numpy as np

from starstream._common import checked_seed
from starstream._program import run_program
from starstream.errors import Error, InputError
from starstream.fit import flags, results
from starstream.fit.evaluator import Evaluator, Record
from starstream.fit.journal import Journal
from starstream.fit.optimisers import Candidate, evolve
from starstream.fit.problems import NbodyProblem, Problem, SeparationProblem, separation_parameters
from starstream.fit.space import Axes, Parameter, read_bounds, starting_point
from starstream.fit.stripe_search import StripeSearch
from starstream.fit.uncertainty import uncertainty
from starstream.fit.workers import Hardware, Ranks, local_workers
from starstream.separation import ParameterFile, nats_per_unit, read_stars


def main(words: Sequence[str] | None = None) -> int:
    """Returns the exit status."""
    options = flags.parser().parse_args(words)
    return run_program("starstream-fit", lambda: _launch(options), "the same command resumes")


def _launch(options: Namespace) -> None:
    if not Ranks.launched():
        return _work(options, None)
    ranks = Ranks()
    if not ranks.leads:
        return ranks.serve()
    try:
        _work(options, ranks)
    finally:
        ranks.dismiss()


def _work(options: Namespace, ranks: Ranks | None) -> None:
    options.seed = checked_seed(options.seed)
    problem, parameters = _read_problem(options)
    _check(options, parameters, ranks)
    hardware = Hardware(options.backend, options.device, options.platform, options.nthreads)
    stop = Event()
    identity = problem.identity()
    if ranks:
        workers = ranks.workers(problem, hardware, stop)
    else:
        workers = local_workers(problem, hardware, options.workers, stop)

    options.output.mkdir(parents=True, exist_ok=True)
    journal = Journal(options.output / results.JOURNAL, [p.name for p in parameters], identity)
    with contextlib.closing(journal):
        if len(journal) and not options.quiet:
            print(f"The journal holds {len(journal)} evaluations, which are not repeated", file=sys.stderr)
        record = Record(journal, stop, options.quiet)
        evaluate = Evaluator(workers, record, run_length=1 if isinstance(problem, NbodyProblem) else 64)
        with contextlib.closing(record.bar):
            report = (_sweep if options.sweep else _fit)(options, problem, parameters, evaluate)
            record.finish()
    print(report)


def _read_problem(options: Namespace) -> tuple[Problem, list[Parameter]]:
    problem: Problem
    if options.kind == "nbody":
        entries = read_bounds(options.bounds).values()
        words = tuple(entry if isinstance(entry, str) else None for entry in entries)
        problem = NbodyProblem(options.input_file, options.histogram_file, options.seed, words)
        parameters = [entry for entry in entries if isinstance(entry, Parameter)]
    else:
        file = ParameterFile(options.astronomy_parameter_file)
        problem = SeparationProblem(file, options.star_points_file, options.modfit, options.newbg)
        parameters = separation_parameters(file, options.bounds)
    if options.start:
        start = _read_start(options.start)
        if missing := [p.name for p in parameters if p.free and p.name not in start]:
            raise InputError(f"{options.start} has no value for {missing[0]}")
        parameters = [p.starting_at(start.get(p.name)) for p in parameters]
    if options.ignore_start:
        parameters = [p.starting_at(None) for p in parameters]
    return problem, parameters


def _read_start(path: Path) -> dict[str, float]:
    if path.suffix == ".json":
        return {name: entry["value"] for name, entry in results.read(path, "result")["parameters"].items()}
    file = ParameterFile(path)
    return dict(zip(file.names, file.values.tolist(), strict=True))


def _check(options: Namespace, parameters: Sequence[Parameter], ranks: Ranks | None) -> None:
    """Refuses flags that do not go together, before any file is made."""
    if ranks and options.workers:
        raise InputError("under mpirun each rank is one worker: leave out --workers")
    if options.sweep:
        swept = next((p for p in parameters if p.name == options.sweep), None)
        if swept is None:
            names = ", ".join(p.name for p in parameters)
            raise InputError(f"there is no parameter {options.sweep!r}; there are {names}")
        if not swept.free and not options.range:
            raise InputError(f"{swept.name} is fixed: give --range")
    elif options.range:
        raise InputError("--range belongs to --sweep")
    elif not any(p.free for p in parameters):
        raise InputError("every parameter is fixed: give some bounds")
    elif options.kind == "separation" and options.ignore_start and options.restarts == 0:
        raise InputError("--ignore-start with --restarts 0 leaves nothing to do")


def _require_success(record: Record) -> None:
    if record.best == -math.inf:
        raise Error(f"all {record.evaluations} evaluations failed; one said: {record.journal.last_failure}")


def _fit(options: Namespace, problem: Problem, parameters: list[Parameter], evaluate: Evaluator) -> str:
    record = evaluate.record
    start = starting_point(parameters) if any(p.free and p.start is not None for p in parameters) else None
    errors = None
    if isinstance(problem, NbodyProblem):
        best = _evolve_arguments(options, parameters, evaluate, start)
    else:
        nats = nats_per_unit(len(read_stars(problem.stars)))
        search = StripeSearch(parameters, nats, options.population, options.generations)
        best = search.run(
            evaluate, start=start, restarts=options.restarts, batch=options.batch, seed=options.seed
        )
        _require_success(record)
        record.begin("Uncertainties", 1)
        errors = uncertainty(evaluate, parameters, best, nats)
    result = {
        "command": problem.reproduce(best.point.tolist(), options.output),
        "evaluations": record.evaluations,
        "failures": record.failures,
        **results.describe(parameters, best, errors),
    }
    results.write(options.output / results.RESULT, "result", problem.kind, result)
    return results.summary(result)


def _evolve_arguments(
    options: Namespace, parameters: list[Parameter], evaluate: Evaluator, start: Any
) -> Candidate:
    axes = Axes(parameters, starting_point(parameters))
    evaluate.record.begin("Generations", options.generations + 1)
    best = evolve(
        evaluate,
        axes,
        np.random.default_rng(options.seed),
        population=options.population or 8 * len(axes.indices),
        generations=options.generations,
        start=start,
        tolerance=options.tolerance,
        after_generation=evaluate.record.advance,
    )
    _require_success(evaluate.record)
    return best


def _sweep(options: Namespace, problem: Problem, parameters: list[Parameter], evaluate: Evaluator) -> str:
    index = [p.name for p in parameters].index(options.sweep)
    swept, error = parameters[index], None
    result_path = options.output / results.RESULT
    if result_path.exists() and not options.start and not options.ignore_start:
        fitted = results.read(result_path, "result")["parameters"]
        parameters = [p.starting_at(fitted[p.name]["value"]) for p in parameters]
        error = fitted[swept.name].get("uncertainty")
    centre = starting_point(parameters)
    if options.range:
        values = np.linspace(options.range[0], options.range[1], options.points)
    elif error:
        low, high = np.clip([centre[index] - 5 * error, centre[index] + 5 * error], swept.low, swept.high)
        values = np.linspace(low, high, options.points)
    else:
        axes = Axes(parameters, centre, [index])
        values = np.sort([axes.point(x)[index] for x in np.linspace(axes.low, axes.high, options.points)])
    points = np.tile(centre, (options.points, 1))
    points[:, index] = values

    def scan(team: Evaluator, point: Any) -> float:
        likelihood = float(team([point])[0])
        team.record.advance()
        return likelihood

    evaluate.record.begin(f"Sweeping {swept.name}", options.points)
    likelihoods = np.array(evaluate.each(scan, list(points)))
    _require_success(evaluate.record)
    content = {
        "parameter": swept.name,
        "centre": {p.name: value for p, value in zip(parameters, centre.tolist(), strict=True)},
        "uncertainty": error,
        "values": values.tolist(),
        "likelihoods": results.with_nulls(likelihoods),
    }
    results.write(options.output / f"sweep-{swept.name}.json", "sweep", problem.kind, content)
    rows = (
        f"{value:<16.9g} {likelihood:.12g}" for value, likelihood in zip(values, likelihoods, strict=True)
    )
    return "\n".join([f"# {swept.name:<14} likelihood", *rows])
