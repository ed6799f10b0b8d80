"""`starstream-fit posterior`: from the flags to the files."""

import contextlib
from argparse import Namespace
from threading import Event
from typing import Any

from starstream._common import FileGuard, checked_seed
from starstream.errors import InputError
from starstream.fit.boinc.posteriors import volunteer_source
from starstream.fit.boinc.venue import Venue
from starstream.fit.posterior import output, report
from starstream.fit.posterior.progress import allowed_cores
from starstream.fit.posterior.rounds import Plan
from starstream.fit.posterior.runs import BankProblem, Source, local_source
from starstream.fit.posterior.study import Study
from starstream.fit.problems import WorkunitProblem
from starstream.fit.space import Parameter, read_bounds
from starstream.fit.workers import Hardware, Ranks, local_workers


def study_of(options: Namespace, files: FileGuard) -> tuple[Study, WorkunitProblem]:
    seed = checked_seed(options.seed)
    files.protect(options.bounds, "--bounds")
    entries = read_bounds(options.bounds).values()
    words = tuple(entry if isinstance(entry, str) else None for entry in entries)
    problem = WorkunitProblem(options.input_file, options.histogram_file, seed, words)
    cores = allowed_cores(options.workers, options.nthreads)
    plan = Plan(
        options.runs, options.narrow, options.check, options.both_beta_signs, seed, options.quiet, cores
    )
    return Study(problem, [entry for entry in entries if isinstance(entry, Parameter)], plan, files), problem


def run(options: Namespace, ranks: Ranks | None) -> None:
    if ranks and options.workers:
        raise InputError("under mpirun each rank is one worker: leave out --workers")
    files = FileGuard(pin_all=True)
    study, problem = study_of(options, files)
    path = options.bank or options.output / output.BANK
    venue = Venue.of(options, problem.kind, files, under_mpi=ranks is not None)
    folders = output.prepare(options.output, path, options.both_beta_signs, files)
    with (
        study.open_bank(path) as bank,
        volunteer_source(venue, problem, study.probe, files, Event())
        if venue
        else contextlib.nullcontext(_local_source(options, problem, files, ranks, Event())) as source,
    ):
        if options.runs_only:
            effort = study.fill(bank, source)
            counts = f"{effort.new_runs} are new and {effort.failures.total()} failed"
            print(f"{path} holds all {effort.runs} runs, of which {counts}")
            return
        found = study.run(bank, source)
        for folder, result in zip(folders, map(output.Result, found), strict=True):
            result.write(folder)
            if folder != options.output:
                print("\nWith the sign of the data's mean beta reversed:")
            print(f"{report.summary(result.content)}\nThe results are in {folder}")


def _local_source(
    options: Namespace,
    problem: WorkunitProblem,
    files: FileGuard,
    ranks: Ranks | None,
    stop: Event,
) -> Source:
    hardware = Hardware(options.backend, options.device, options.platform, options.nthreads)
    banked: Any = BankProblem(problem)
    if ranks:
        return local_source(ranks.workers(banked, hardware, files, stop), stop)
    return local_source(local_workers(banked, hardware, options.workers, files, stop), stop)
