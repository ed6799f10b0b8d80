"""A posterior from start to end: it fills the bank round by round, learns, tests and samples."""

import contextlib
import logging
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from starstream._common import FileGuard, Floats
from starstream.errors import InputError
from starstream.fit.posterior import diagnosis, masses, narrowing
from starstream.fit.posterior.bank import Bank
from starstream.fit.posterior.calibration import calibrate, held_out, width
from starstream.fit.posterior.checks import Checks
from starstream.fit.posterior.emulator import learnable
from starstream.fit.posterior.entries import MOMENTUM, Entries, Table, entries_of
from starstream.fit.posterior.findings import Effort, Findings, Mass, Problem, Sampled
from starstream.fit.posterior.inference import Estimated, Inference
from starstream.fit.posterior.progress import Progress, on_cores
from starstream.fit.posterior.region import Region
from starstream.fit.posterior.rounds import MOST_ROUNDS, Box, Plan
from starstream.fit.posterior.runs import BankProblem, Source, probe
from starstream.fit.posterior.sampler import Samples
from starstream.fit.posterior.stock import Stock
from starstream.fit.posterior.tuning import learn_and_tune
from starstream.fit.problems import SimulatedProblem
from starstream.fit.space import Parameter
from starstream.histogram import Histogram

_PREDICTIONS = 1000
_PROBES = 50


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
        self._prior, self._progress = Box(parameters), Progress(plan.quiet)
        for each in (*plan.narrow, *plan.check):
            self._prior.changed(each.changes)
        loader_of = problem.loaders(files)
        self._scales = masses.Scales(loader_of, plan.cores, self._progress)
        self.probe = probe(loader_of, self._prior.trials(_PROBES, 0, plan.seed))
        self._data = [self.probe.data]
        if plan.both_beta_signs:
            if "beta_mean" not in entries_of(self.probe.data, self.probe.terms).terms:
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

    def fill(self, bank: Bank, source: Source) -> Effort:
        """Makes all the runs that `run` needs, and learns no more than that takes."""
        with on_cores(self._plan.cores):
            self._make_rounds(bank, source)
            if self._plan.check:
                unplaced = [data for data in self._data if bank.fact(self._name_of_best(data)) is None]
                training, _ = self._tables()
                if not self._known.any():
                    return self._stock.effort
                if unplaced:
                    self._progress.say(f"Learning from {training.succeeded.sum()} runs")
                    entries, table = self._stock.entries[self._known], training.of_entries(self._known)
                    inference = Inference(entries, table, self._box.region, self._plan.seed)
                for data in unplaced:
                    self._keep_best(data, self._sample(data, inference, [])[1].best)
                for data in self._data:
                    Checks(self._stock, self._box, np.array(bank.fact(self._name_of_best(data))), self._plan)
        return self._stock.effort

    def run(self, bank: Bank, source: Source) -> list[Findings]:
        """For the data as they are, and then for the other sign of β if that is in the plan."""
        with on_cores(self._plan.cores):
            problems = self._make_rounds(bank, source)
            (training, mocks), box = self._tables(), self._box
            successes = self._stock.effort.rounds[-1]["runs"] - self._stock.effort.rounds[-1]["failures"]
            shared = diagnosis.of_bank(successes, int(training.succeeded.sum()), box)
            if not self._known.any() or not len(mocks):
                return [self._findings(data, shared, None) for data in self._data]
            shared += diagnosis.of_unlearnable(training.of_entries(~self._known))
            self._learn(training.of_entries(self._known), mocks.of_entries(self._known))
            shared += diagnosis.of_calibration(self._calibration, self._names)
            problems = [shared + own for own in problems]
            return [
                self._findings(data, own, self._sampled(data, own))
                for data, own in zip(self._data, problems, strict=True)
            ]

    def tables(self, bank: Bank, source: Source) -> tuple[Entries, Table, Table, Region]:
        """What `run` learns from and is tested on, for trying other methods."""
        self._make_rounds(bank, source)
        (training, mocks), known = self._tables(), self._known
        return (
            self._stock.entries[known],
            training.of_entries(known),
            mocks.of_entries(known),
            self._box.region,
        )

    def _make_rounds(self, bank: Bank, source: Source) -> list[list[Problem]]:
        plan, last = self._plan, len(self._plan.narrow)
        self._stock = Stock(bank, source, self.probe, self._progress)
        self._box, problems = narrowing.narrow(self._stock, self._prior, plan, self._data)
        trials = self._box.trials(plan.runs, last, plan.seed)
        self._own, self._earlier = self._stock.round(self._box, trials, plan.stage(last))
        return problems

    def _tables(self) -> tuple[Table, Table]:
        """The runs to learn from, and the mocks."""
        table = self._stock.table(self._box, [*self._own, *self._earlier])
        unseen = np.pad(held_out(table[: len(self._own)]), (0, len(self._earlier)))
        self._known = learnable(table[~unseen])
        return table[~unseen], table[unseen & table.succeeded]

    def _learn(self, training: Table, mocks: Table) -> None:
        self._masses = self._scales.weigh(self._box, training.places[training.succeeded])
        derived, entries = masses.varying(self._masses), self._stock.entries[self._known]
        self._names = [*(p.name for p in self._box.free), *derived]
        self._inference = learn_and_tune(
            entries, training, self._box.region, self._plan.seed, self._progress, list(derived.values())
        )
        self._calibration = calibrate(self._inference, mocks, self._progress)
        self._prior_widths = self._widths_of_prior(derived)

    def _widths_of_prior(self, derived: dict[str, masses.LogMass]) -> Floats:
        """Of each quantity's 68% interval before any narrowing, on the last round's scale."""
        prior, places = (
            self._prior,
            self._prior.region.draw(4096, np.random.default_rng([self._plan.seed, 9])),
        )
        whole = derived | masses.varying(self._scales.weigh(prior, places) if self._plan.narrow else {})
        columns = [self._box.places(prior.points(places)), *(whole[name](places) for name in derived)]
        return width(np.column_stack(columns))

    def _findings(self, data: Histogram, problems: list[Problem], sampled: Sampled | None) -> Findings:
        question = {
            "data": self._stock.entries_of(data).digest(),
            "bounds": {p.name: [p.low, p.high, p.pole is not None] for p in self._prior.parameters},
            "problem": self._stock.bank.fact("problem"),
        }
        return Findings(data, question, self._prior, self._box, self._stock.effort, problems, sampled)

    def _name_of_best(self, data: Histogram) -> str:
        rounds = narrowing.key_of(self._prior, self._plan, len(self._plan.narrow))
        return f"best {rounds} {self._plan.runs} {self._stock.entries_of(data).digest()}"

    def _keep_best(self, data: Histogram, best: Floats) -> Floats:
        """Another machine learns a slightly different best place, whose checks would be new runs."""
        bank, name = self._stock.bank, self._name_of_best(data)
        if self._plan.check and bank.fact(name) is None:
            bank.record(name, best.tolist())
        return np.array(bank.fact(name)) if self._plan.check else best

    def _sample(
        self, data: Histogram, inference: Inference, problems: list[Problem]
    ) -> tuple[list[Samples], Estimated]:
        self._progress.say("Sampling")
        values = self._stock.entries_of(data).values[self._known]
        random = np.random.default_rng([self._plan.seed, 4])
        if not (stages := inference.stages(values, random)):
            problems.append(diagnosis.no_fit("each leaves empty a bin that they fill, as too few bodies can"))
            stages = inference.lenient_stages(values, random)
        return stages, inference.estimate(values, stages, random)

    def _sampled(self, data: Histogram, problems: list[Problem]) -> Sampled:
        """Adds to `problems`."""
        box, size = self._box, len(self._box.free)
        entries, random = (
            self._stock.entries_of(data)[self._known],
            np.random.default_rng([self._plan.seed, 10]),
        )
        stages, rough = self._sample(data, self._inference, problems)
        # The masses' functions of the whole box served the mocks. Those of this posterior are more exact.
        derived = masses.varying(self._masses)
        near = masses.varying(self._scales.weigh(box, rough.places) if derived else {})
        derived = {name: near.get(name, function) for name, function in derived.items()}
        inference = self._inference.deriving(list(derived.values()))
        found, best = inference.estimate(entries.values, stages, random), self._keep_best(data, rough.best)
        checks = Checks(self._stock, box, best, self._plan).findings(data, inference, self._known)
        problems += diagnosis.of_fit(found.misfit, len(entries.values), self._calibration)
        problems += diagnosis.of_bounds(found.quantities[:, :size], box, self._prior)
        problems += diagnosis.of_planes(found.places, box)
        predicted = inference.likelihood.emulator(found.places[:_PREDICTIONS])
        problems += diagnosis.of_failures(predicted.log_success)
        problems += [problem for check in checks for problem in diagnosis.of_check(check, self._names)]
        logarithms = dict(zip(derived, found.quantities[:, size:].T, strict=True))
        likelihood, best_point = inference.likelihood, box.trial(best, 0).point
        at_best = likelihood.emulator(best[None])
        return Sampled(
            entries=entries,
            names=self._names,
            places=found.quantities[:, :size],
            masses={
                name: Mass(np.full(len(found.places), mass), mass > 0)
                if isinstance(mass, float)
                else Mass(
                    np.exp(logarithms[name]), derived[name].error < max(logarithms[name].std() / 2, 0.02)
                )
                for name, mass in self._masses.items()
            },
            predictions=likelihood.draw(predicted, random),
            best=best_point,
            command=self._problem.command(best_point, 0, Path("best.hist")),
            pulls=likelihood.pulls(entries.values, at_best)[0],
            scatter_over_error=(at_best.scatter / at_best.error)[0],
            misfit=found.misfit,
            powers=inference.powers,
            calibration=self._calibration,
            prior_widths=self._prior_widths,
            checks=checks,
        )


def _cutting_ranges(data: Histogram) -> list[tuple[float, float]]:
    """The data's EMDRange, unless one range holds the whole grid."""
    ranges: list[tuple[float, float]] = data._native.contents()["ranges"]
    along = np.sort(data.lambda_[:, 0])
    half_bin = (along[1] - along[0]) / 2 - 1e-4 if len(along) > 1 else np.inf
    whole = any(low <= along[0] - half_bin and along[-1] + half_bin <= high for low, high in ranges)
    return [] if whole else ranges
