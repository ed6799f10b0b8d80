"""`starstream-fit`: from the flags to the result."""

import contextlib
import sys
from argparse import Namespace
from collections.abc import Sequence
from threading import Event
from typing import Any

import numpy as np

from starstream._common import FileGuard, Floats, checked_seed
from starstream._program import run_program
from starstream.errors import Error, InputError
from starstream.fit import finals, flags, results
from starstream.fit.evaluator import Evaluator, Record
from starstream.fit.folder import Folder
from starstream.fit.journal import Journal
from starstream.fit.optimisers import Candidate, evolve
from starstream.fit.problems import NbodyProblem, Problem, SeparationProblem, separation_parameters
from starstream.fit.space import Axes, Parameter, read_bounds, starting_point
from starstream.fit.stripe_search import StripeSearch
from starstream.fit.sweep import sweep
from starstream.fit.uncertainty import uncertainty
from starstream.fit.verdict import Counted, may_win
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
    files = FileGuard(pin_all=True)
    problem, parameters = _read_problem(options, files)
    _check(options, parameters, ranks)
    identity = problem.identity(files)
    folder = Folder(options.output, problem, files, options.sweep)
    hardware = Hardware(options.backend, options.device, options.platform, options.nthreads)
    stop = Event()
    if ranks:
        workers = ranks.workers(problem, hardware, files, stop)
    else:
        workers = local_workers(problem, hardware, options.workers, files, stop)

    folder.path.mkdir(parents=True, exist_ok=True)
    journal = Journal(folder.journal, [p.name for p in parameters], identity, files)
    with contextlib.closing(journal):
        if len(journal) and not options.quiet:
            print(f"The journal holds {len(journal)} evaluations, which are not repeated", file=sys.stderr)
        record = Record(journal, stop, options.quiet)
        evaluate = Evaluator(workers, record, 1 if isinstance(problem, NbodyProblem) else 64, options.draw)
        with contextlib.closing(record.bar):
            if options.sweep:
                report = sweep(options, parameters, evaluate, folder)
            elif isinstance(problem, NbodyProblem):
                report = _fit_workunit(options, problem, parameters, evaluate, folder)
            else:
                nats = nats_per_unit(len(read_stars(problem.stars, files=files)))
                report = _fit_stripe(options, problem, nats, parameters, evaluate, folder)
            record.finish()
    print(report)


def _read_problem(options: Namespace, files: FileGuard) -> tuple[Problem, list[Parameter]]:
    for flag, path in (("--bounds", options.bounds), ("--start", options.start)):
        if path:
            files.protect(path, flag)
    problem: Problem
    if options.kind == "nbody":
        entries = read_bounds(options.bounds).values()
        words = tuple(entry if isinstance(entry, str) else None for entry in entries)
        problem = NbodyProblem(options.input_file, options.histogram_file, options.seed, words)
        parameters = [entry for entry in entries if isinstance(entry, Parameter)]
    else:
        file = ParameterFile(options.astronomy_parameter_file, files=files)
        problem = SeparationProblem(file, options.star_points_file, options.modfit, options.newbg)
        parameters = separation_parameters(file, options.bounds)
    if options.start:
        parameters = results.starting_from(_read_start(options), parameters, options.start)
    if options.ignore_start:
        parameters = [p.starting_at(None) for p in parameters]
    return problem, parameters


def _read_start(options: Namespace) -> dict[str, float]:
    if options.kind == "nbody" or options.start.suffix.lower() == ".json":
        return results.values(results.read(options.start, "result"))
    file = ParameterFile(options.start)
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


def _start(parameters: Sequence[Parameter]) -> Floats | None:
    return starting_point(parameters) if any(p.free and p.start is not None for p in parameters) else None


def _effort(record: Record) -> dict[str, Any]:
    return {
        "evaluations": record.evaluations,
        "failures": record.failures.total(),
        "failure_causes": record.causes(),
    }


def _unbeaten(rival: dict[str, Any], folder: Folder) -> str:
    return f"This fit found nothing better than {folder.result}, which stays.\n{results.summary(rival)}"


def _fit_stripe(
    options: Namespace,
    problem: SeparationProblem,
    nats: float,
    parameters: list[Parameter],
    evaluate: Evaluator,
    folder: Folder,
) -> str:
    rival = folder.rival(parameters)
    search = StripeSearch(parameters, nats, options.population, options.generations)
    best = search.run(
        evaluate, start=_start(parameters), restarts=options.restarts, batch=options.batch, seed=options.seed
    )
    evaluate.record.require_success()
    if rival and rival["likelihood"] > best.likelihood:
        return _unbeaten(rival, folder)
    evaluate.record.begin("Uncertainties", 1)
    found = results.describe(parameters, best, uncertainty(evaluate, parameters, best, nats))
    result = {"command": problem.command(folder.model), **_effort(evaluate.record), **found}
    folder.store(result, rival)
    return results.summary(result)


def _fit_workunit(
    options: Namespace,
    problem: NbodyProblem,
    parameters: list[Parameter],
    evaluate: Evaluator,
    folder: Folder,
) -> str:
    rival = folder.rival(parameters)
    ranked = _evolve_arguments(options, parameters, evaluate)
    # The earlier winner competes, and on no fewer draws than it won on.
    holder = tuple(results.values(rival).values()) if rival else None
    earlier_draws = [each["draw"] for each in rival["draws"]] if rival else []
    draws = [options.draw + 1 + k for k in range(max(options.draws, len(earlier_draws)))]
    best = finals.winner(evaluate, ranked, holder, finalists=options.finalists, draws=draws)
    if (
        rival
        and (best.point, draws) == (holder, earlier_draws)
        and evaluate.record.evaluations < rival["evaluations"]
    ):
        return _unbeaten(rival, folder)
    result = {
        "command": problem.command(best.point, best.typical_draw, folder.model),
        **_effort(evaluate.record),
        **results.describe(parameters, Candidate(np.array(best.point), best.mean), None),
        **best.describe(),
    }
    folder.store(result, rival)
    return results.summary(result)


def _evolve_arguments(
    options: Namespace, parameters: list[Parameter], evaluate: Evaluator
) -> list[tuple[float, ...]]:
    """The points that the search has met and that may win, the best first."""
    record = evaluate.record
    merits: dict[tuple[float, ...], float] = {}

    def note(generation: list[Candidate]) -> None:
        merits.update((tuple(point.tolist()), merit) for point, merit in generation)
        record.advance()

    axes = Axes(parameters, starting_point(parameters))
    record.begin("Generations", options.generations + 1)
    best = evolve(
        evaluate,
        axes,
        np.random.default_rng(options.seed),
        population=options.population or 8 * len(axes.indices),
        generations=options.generations,
        start=_start(parameters),
        tolerance=options.tolerance,
        after_generation=note,
    )
    record.require_success()
    verdict = record.journal[best.point.tolist(), options.draw]
    if isinstance(verdict, Counted) and verdict.mostly_empty:
        raise Error(
            f"every model lacks most of the data's {verdict.measured_entries} measured entries, and the "
            f"fullest has no value in {verdict.empty_entries}: give the workunit more bodies, "
            "or change the bounds"
        )
    ranked = sorted(merits, key=merits.__getitem__, reverse=True)
    return [point for point in ranked if may_win(record.journal[point, options.draw])]
