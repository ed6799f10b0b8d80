"""A posterior from start to end: it fills the bank round by round, learns, tests and samples."""

import contextlib
import json
import logging
import sys
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from threading import Lock
from typing import Any, TypeVar

import numpy as np
from tqdm import tqdm

from starstream import _core
from starstream._common import FileGuard, Floats
from starstream.errors import Error, InputError
from starstream.fit.posterior import diagnosis, masses
from starstream.fit.posterior.bank import Bank
from starstream.fit.posterior.calibration import Calibration, calibrate, held_out
from starstream.fit.posterior.emulator import LEAST_VALUES, learnable
from starstream.fit.posterior.entries import MOMENTUM, Entries, Table, entries_of, tabulate
from starstream.fit.posterior.findings import Check, Effort, Findings, Problem, Sampled
from starstream.fit.posterior.inference import Inference, tuned_powers
from starstream.fit.posterior.rounds import MOST_ROUNDS, Box, Round, draw_of
from starstream.fit.posterior.runs import BankProblem, Binned, Run, Source, probe
from starstream.fit.problems import SimulatedProblem, _failure
from starstream.fit.space import Parameter
from starstream.fit.verdict import Trial
from starstream.histogram import Histogram, match

Item = TypeVar("Item")

_PREDICTIONS = 1000
_PROBES = 50


@dataclass(frozen=True)
class Plan:
    runs: int
    narrow: Sequence[Round] = ()
    """The earlier rounds, each of which narrows the box for the next."""
    check: Sequence[Round] = ()
    """Runs of the best model."""
    both_beta_signs: bool = False
    seed: int = 1
    quiet: bool = False


class Study:
    """Making one checks the inputs, and writes no file."""

    def __init__(
        self, problem: SimulatedProblem, parameters: Sequence[Parameter], plan: Plan, files: FileGuard
    ) -> None:
        if not any(p.free for p in parameters):
            raise InputError("every parameter is fixed: give some bounds")
        if max(len(plan.narrow), len(plan.check)) > MOST_ROUNDS:
            raise InputError(f"there can be at most {MOST_ROUNDS} rounds, and as many checks")
        self._problem, self._plan, self._files = problem, plan, files
        self._prior = Box(parameters)
        for each in (*plan.narrow, *plan.check):
            self._prior.changed(each.changes)
        self._loader_of = problem.loaders(files)
        self.probe = probe(self._loader_of, self._prior.trials(_PROBES, 0, plan.seed))
        self._data = [self.probe.data]
        self._entries = entries_of(self.probe.data, self.probe.terms)
        if plan.both_beta_signs:
            if "beta_mean" not in self._entries.terms:
                raise InputError("both signs of the mean beta were asked for, but no such mean is scored")
            self._data.append(Histogram(self.probe.data._native.with_beta_reversed()))
        if self.probe.tracks_best:
            logging.getLogger("starstream").warning(
                "the workunit has useBestLike, but a bank holds each run's last step, to serve any data"
            )

    def open_bank(self, path: Path) -> contextlib.closing[Bank]:
        data = self.probe.data
        identity = BankProblem(self._problem).identity(self._files) | {
            "parameters": [p.name for p in self._prior.parameters],
            "frame and grid": None if data.frame is None else repr((data.frame, data.grid)),
            "ranges for the angular momentum": _cutting_ranges(data) if MOMENTUM in self.probe.terms else [],
        }
        return contextlib.closing(Bank(path, identity, self._files))

    def run(self, bank: Bank, source: Source) -> list[Findings]:
        """For the data as they are, and then for the other sign of β if that is in the plan."""
        self._bank, self._source = bank, source
        self._effort = Effort()
        self._problems: list[list[Problem]] = [[] for _ in self._data]
        self._so_far: list[Trial] = []
        box, plan = self._prior, self._plan
        for number, early in enumerate(plan.narrow):
            box = box.within(self._narrowed(box.changed(early.changes), number))
        own, earlier = self._round(box, plan.runs, len(plan.narrow))
        table = self._table(box, [*own, *earlier])
        unseen = np.pad(held_out(table[: len(own)]), (0, len(earlier)))
        training, mocks = table[~unseen], table[unseen & table.succeeded]
        shared = diagnosis.of_bank(int(table.succeeded[: len(own)].sum()), int(training.succeeded.sum()), box)
        known = learnable(training)
        if not known.any() or not len(mocks):
            return [
                Findings(data, self._question(data), self._prior, box, self._effort, shared)
                for data in self._data
            ]
        shared += _of_unlearnable(table.of_entries(~known))
        inference = self._learn(training, known)
        mocks = mocks.of_entries(known)
        rows = self._bar(range(len(mocks)), "Testing on mocks", "mock")
        calibration = calibrate(inference, (mocks[row] for row in rows), plan.seed)
        shared += diagnosis.of_calibration(calibration, box)
        return [
            self._findings(data, box, inference, known, calibration, shared + problems)
            for data, problems in zip(self._data, self._problems, strict=True)
        ]

    def _bar(self, items: Iterable[Item], stage: str, unit: str) -> Iterable[Item]:
        return tqdm(items, stage, unit=unit, disable=self._plan.quiet, mininterval=0.5)

    def _say(self, stage: str) -> None:
        if not self._plan.quiet:
            tqdm.write(stage, file=sys.stderr)

    def _fill(self, trials: Sequence[Trial], stage: str) -> list[Trial]:
        """Has the missing ones run, and returns those that the bank then holds."""
        missing, lock = {trial: None for trial in trials if trial not in self._bank}, Lock()
        done = len(trials) - len(missing)
        with tqdm(
            None, stage, len(trials), initial=done, unit="run", disable=self._plan.quiet, mininterval=0.5
        ) as bar:

            def report(trial: Trial, run: Run) -> None:
                self._bank.add(trial, run)
                with lock:
                    if trial in missing:
                        del missing[trial]
                        self._effort.new_runs += 1
                        bar.update()

            if missing:
                self._source(list(missing), report)
        held = [trial for trial in trials if trial not in missing]
        failures = Counter(run for run in map(self._bank.get, held) if isinstance(run, str))
        if failures.total() == len(held):
            raise Error(f"all {len(held)} runs failed; one said: {next(iter(failures), 'nothing')}")
        self._effort.runs += len(held)
        self._effort.failures += failures
        return held

    def _round(self, box: Box, runs: int, number: int) -> tuple[list[Trial], list[Trial]]:
        """Its own trials, and those of earlier rounds that are in its box too."""
        stage = f"Round {number + 1} of {len(self._plan.narrow) + 1}" if self._plan.narrow else "Runs"
        own = self._fill(box.trials(runs, number, self._plan.seed), stage)
        earlier = [trial for trial in self._so_far if box.holds(trial.point)]
        self._so_far += own
        return own, earlier

    def _histogram(self, trial: Trial) -> Histogram | None:
        run = self._bank.get(trial)
        return run.histogram() if isinstance(run, Binned) else None

    def _table(self, box: Box, trials: Sequence[Trial]) -> Table:
        places = box.places(np.array([trial.point for trial in trials]))
        return tabulate(self._entries, self.probe.data, places, map(self._histogram, trials))

    def _learn(self, table: Table, known: Any) -> Inference:
        self._say(f"Learning from {table.succeeded.sum()} runs")
        entries, table, seed = self._entries[known], table.of_entries(known), self._plan.seed
        powers = tuned_powers(entries, table, seed, lambda rows: self._bar(rows, "Tuning", "mock"))
        return Inference(entries, table, seed, powers)

    def _entries_of(self, data: Histogram) -> Entries:
        return entries_of(data, self.probe.terms)

    def _question(self, data: Histogram) -> dict[str, Any]:
        bounds = {p.name: [p.low, p.high, p.pole is not None] for p in self._prior.parameters}
        return {
            "data": self._entries_of(data).digest(),
            "bounds": bounds,
            "problem": self._bank.fact("problem"),
        }

    def _narrowed(self, box: Box, number: int) -> dict[str, list[float]]:
        """The bounds after this round. The bank keeps them, so that other data need no new runs."""
        plan = self._plan
        own, earlier = self._round(box, plan.narrow[number].runs, number)
        bounds = [(p.low, p.high, p.pole is not None) for p in self._prior.parameters]
        rounds = [(each.runs, dict(each.changes)) for each in plan.narrow[: number + 1]]
        name = "box " + json.dumps({"bounds": bounds, "seed": plan.seed, "rounds": rounds}, sort_keys=True)
        digests = [self._entries_of(data).digest() for data in self._data]
        kept = self._bank.fact(name)
        if kept is None or not set(digests) <= set(kept["data"]):
            plausible = self._plausible(self._table(box, [*own, *earlier]), number)
            if kept is None:
                kept = {"bounds": box.bounds_around(plausible), "data": digests}
                self._bank.record(name, kept)
            inner = box.within(kept["bounds"])
            for places, problems in zip(plausible, self._problems, strict=True):
                if np.mean([inner.holds(point) for point in box.points(places)]) < 0.95:
                    message = (
                        f"Round {number + 1} narrowed the box for other data, and these reach beyond it."
                    )
                    problems.append(Problem("narrowed too far", f"{message} Use a new bank."))
        return dict(kept["bounds"])

    def _plausible(self, table: Table, number: int) -> list[Floats]:
        if (successes := table.succeeded.sum()) < (least := diagnosis.runs_to_learn(table.places.shape[1])):
            raise InputError(
                f"round {number + 1} is too small to narrow the box: it needs {least} runs that do not fail, "
                f"and has {successes}"
            )
        known = learnable(table)
        inference, random = self._learn(table, known), np.random.default_rng([self._plan.seed, 3, number])
        return [
            inference.plausible(self._entries_of(data).values[known], random).places for data in self._data
        ]

    def _findings(
        self,
        data: Histogram,
        box: Box,
        inference: Inference,
        known: Any,
        calibration: Calibration,
        problems: list[Problem],
    ) -> Findings:
        self._say("Sampling")
        entries, random = self._entries_of(data)[known], np.random.default_rng([self._plan.seed, 4])
        found = inference.posterior(entries.values, random)
        if found is None:
            problems.append(diagnosis.no_fit("each leaves empty a bin that they fill, as too few bodies can"))
            found = inference.plausible(entries.values, random)
        best, misfit = found.best, found.misfit
        problems += diagnosis.of_fit(misfit, len(entries.values), calibration)
        problems += diagnosis.of_bounds(found.places, box, self._prior)
        checks = [
            self._check(data, box, best, inference, known, number) for number in range(len(self._plan.check))
        ]
        problems += [problem for check in checks for problem in diagnosis.of_check(check, box)]
        likelihood = inference.likelihood
        at_best, best_trial = likelihood.emulator(best[None]), box.trial(best, 0)
        sampled = Sampled(
            entries=entries,
            places=found.places,
            masses=self._masses(box, found.places),
            predictions=likelihood.draw(likelihood.emulator(found.places[:_PREDICTIONS]), random),
            best=best_trial.point,
            command=self._problem.command(best_trial.point, 0, Path("best.hist")),
            pulls=likelihood.pulls(entries.values, at_best)[0],
            scatter_over_error=(at_best.scatter / at_best.error)[0],
            misfit=misfit,
            powers=inference.powers,
            calibration=calibration,
            checks=checks,
        )
        return Findings(data, self._question(data), self._prior, box, self._effort, problems, sampled)

    def _masses(self, box: Box, places: Floats) -> dict[str, masses.Mass]:
        def measure(row: int) -> tuple[float, float] | None:
            try:
                return masses.masses_of(self._loader_of(box.trial(places[row], row + 1))(None))
            except Error as error:
                _failure(error)  # which raises all but a fault of the point
                return None

        return masses.derive(places, map(measure, self._bar(range(masses.MODELS), "Weighing", "model")))

    def _check(
        self, data: Histogram, box: Box, best: Floats, inference: Inference, known: Any, number: int
    ) -> Check:
        plan = self._plan.check[number]
        changed = box.changed(plan.changes)
        draws = (draw_of(MOST_ROUNDS + 1 + number, index) for index in range(plan.runs))
        trials = self._fill([changed.trial(best, draw) for draw in draws], f"Check {number + 1}")
        models = [model for model in map(self._histogram, trials) if model]
        scores = [match(data, model, self.probe.terms).total for model in models]
        values = np.ma.masked_invalid(self._table(changed, trials).values[:, known]).mean(axis=0)
        shifts = inference.shifts(best, values.filled(np.nan), np.random.default_rng([self._plan.seed, 5]))
        return Check(plan, np.nan_to_num(scores, nan=_core.WORST_LIKELIHOOD), shifts)


def _cutting_ranges(data: Histogram) -> list[tuple[float, float]]:
    """The data's EMDRange, unless one range holds the whole grid."""
    ranges: list[tuple[float, float]] = data._native.contents()["ranges"]
    along = np.sort(data.lambda_[:, 0])
    half_bin = (along[1] - along[0]) / 2 - 1e-4 if len(along) > 1 else np.inf
    whole = any(low <= along[0] - half_bin and along[-1] + half_bin <= high for low, high in ranges)
    return [] if whole else ranges


def _of_unlearnable(table: Table) -> list[Problem]:
    """`table` has the entries that the emulator leaves out."""
    count, never = table.values.shape[1], int(np.isnan(table.values).all(axis=0).sum())
    if never:
        return [diagnosis.no_fit(f"every run leaves {never} of their values empty, as too few bodies can")]
    cause = f"for {count} of the data's values, fewer than {LEAST_VALUES} runs have one"
    return [diagnosis.small_bank(cause)] if count else []
