"""`starstream-fit`: from the flags to the result."""

import contextlib
import dataclasses
from argparse import Namespace
from collections.abc import Sequence
from threading import Event
from typing import Any

from starstream._common import FileGuard, checked_seed
from starstream._program import run_program
from starstream.errors import InputError
from starstream.fit import flags, results
from starstream.fit.boinc import status
from starstream.fit.boinc.fits import AsynchronousSearch, Volunteers, volunteers_for
from starstream.fit.boinc.venue import Venue
from starstream.fit.evaluator import Evaluator, evaluating
from starstream.fit.folder import Folder
from starstream.fit.journal import Journal
from starstream.fit.nbody_search import NbodySearch
from starstream.fit.problems import SeparationProblem, WorkunitProblem, separation_parameters
from starstream.fit.space import Parameter, given_start, read_bounds
from starstream.fit.stripe_search import StripeSearch
from starstream.fit.sweep import sweep
from starstream.fit.uncertainty import uncertainty
from starstream.fit.workers import Hardware, Ranks, local_workers
from starstream.separation import ParameterFile, nats_per_unit, read_stars


def main(words: Sequence[str] | None = None) -> int:
    """Returns the exit status."""
    options = flags.parser().parse_args(words)
    return run_program("starstream-fit", lambda: _launch(options), "the same command resumes")


def _launch(options: Namespace) -> None:
    if options.kind == "status":
        return print(status.describe(options.output))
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
    if options.kind == "posterior":
        from starstream.fit.posterior.command import run  # scikit-learn is slow to import

        return run(options, ranks)
    options.seed = checked_seed(options.seed)
    files = FileGuard(pin_all=True)
    problem, parameters = _read_problem(options, files)
    _check(options, parameters, ranks)
    identity = problem.identity(files)
    folder = Folder(options.output, problem, files, options.sweep)
    venue = Venue.of(options, problem.kind, files, under_mpi=ranks is not None)
    hardware = Hardware(options.backend, options.device, options.platform, options.nthreads)
    stop = Event()
    if ranks:
        workers = ranks.workers(problem, hardware, files, stop)
    elif venue and options.kind == "nbody":
        workers = []
    else:
        workers = local_workers(problem, hardware, options.workers, files, stop)

    folder.make()
    journal = Journal(folder.journal, [p.name for p in parameters], identity, files)
    with (
        evaluating(journal, workers, stop, draw=options.draw, quiet=options.quiet) as evaluate,
        volunteers_for(venue, problem, parameters, files, evaluate.record, options.draw)
        if venue
        else contextlib.nullcontext() as volunteers,
    ):
        if options.sweep:
            report = sweep(options, parameters, volunteers or evaluate, folder)
        elif isinstance(problem, WorkunitProblem):
            search = (AsynchronousSearch if volunteers else NbodySearch)(
                **{f.name: getattr(options, f.name) for f in dataclasses.fields(NbodySearch)}
            )
            report = _report(*search.run(problem, parameters, volunteers or evaluate, folder), folder)
        else:
            nats = nats_per_unit(len(read_stars(problem.stars, files=files)))
            found = _fit_stripe(options, problem, nats, parameters, evaluate, volunteers, folder)
            report = _report(*found, folder)
    print(report)


def _read_problem(
    options: Namespace, files: FileGuard
) -> tuple[WorkunitProblem | SeparationProblem, list[Parameter]]:
    for flag, path in (("--bounds", options.bounds), ("--start", options.start)):
        if path:
            files.protect(path, flag)
    problem: WorkunitProblem | SeparationProblem
    if options.kind == "nbody":
        entries = read_bounds(options.bounds).values()
        words = tuple(entry if isinstance(entry, str) else None for entry in entries)
        problem = WorkunitProblem(options.input_file, options.histogram_file, options.seed, words)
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
    elif (
        options.kind == "separation" and options.ignore_start and options.restarts == 0 and not options.boinc
    ):
        raise InputError("--ignore-start with --restarts 0 leaves nothing to do")


def _report(result: dict[str, Any], is_new: bool, folder: Folder) -> str:
    remark = "" if is_new else f"This fit found nothing better than {folder.result}, which stays.\n"
    return remark + results.summary(result)


def _fit_stripe(
    options: Namespace,
    problem: SeparationProblem,
    nats: float,
    parameters: list[Parameter],
    evaluate: Evaluator,
    volunteers: Volunteers | None,
    folder: Folder,
) -> tuple[dict[str, Any], bool]:
    rival = folder.rival(parameters)
    generations = (100 if volunteers else 10) if options.generations is None else options.generations
    search = StripeSearch(parameters, nats, options.population or 30, generations)
    if volunteers:
        best = search.finish(evaluate, volunteers.stripe_starts(parameters, options, generations))
    else:
        best = search.run(
            evaluate,
            start=given_start(parameters),
            restarts=options.restarts,
            batch=options.batch,
            seed=options.seed,
        )
    evaluate.record.require_success()
    if rival and rival["likelihood"] > best.likelihood:
        return rival, False
    evaluate.record.begin("Uncertainties", 1)
    found = results.describe(parameters, best, uncertainty(evaluate, parameters, best, nats))
    result = {"command": problem.command(folder.model), **evaluate.record.effort(), **found}
    folder.store(result, rival)
    return result, True
