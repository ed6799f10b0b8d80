#!/usr/bin/env python3
"""Compares two learners and two samplers on one posterior's bank, on one core.

It takes the flags of the `starstream-fit posterior` command that filled the bank, and makes no runs.
It needs `pip install nautilus-sampler`.
"""

import sys
import time
from collections.abc import Callable

import nautilus
import numpy as np
from starstream._common import FileGuard, Floats
from starstream.fit import flags
from starstream.fit.posterior import learner, output
from starstream.fit.posterior.calibration import width
from starstream.fit.posterior.command import study_of
from starstream.fit.posterior.entries import Entries, Table
from starstream.fit.posterior.inference import Inference
from starstream.fit.posterior.progress import on_cores
from starstream.fit.posterior.region import Region

MOCKS_SAMPLED = 3


def compare_learners(entries: Entries, training: Table, mocks: Table, region: Region) -> Inference:
    """Returns the one that a posterior would use."""
    print(
        "learner, seconds, held-out residual in the data's errors, its ln L at the truth, seconds a posterior"
    )
    limit, learnt = learner.MOST_ROWS_FOR_A_PROCESS, []
    for name, learner.MOST_ROWS_FOR_A_PROCESS in (("Gaussian processes", sys.maxsize), ("networks", 0)):
        began, random = time.process_time(), np.random.default_rng(1)
        learnt.append(inference := Inference(entries, training, region, 1))
        learning = time.process_time() - began
        likelihood = inference.likelihood
        at_truth, observed = likelihood.emulator(mocks.places), likelihood.observed(mocks.values, random)
        residuals = (likelihood.emulator.scale(mocks.values) - at_truth.mean) / at_truth.error
        fits = [
            likelihood(row, likelihood.emulator(at[None]))[0]
            for row, at in zip(observed, mocks.places, strict=True)
        ]
        began = time.process_time()
        for values in observed[:MOCKS_SAMPLED]:
            inference.stages(values, random, quick=True)
        sampling = (time.process_time() - began) / MOCKS_SAMPLED
        residual = np.nanmedian(abs(residuals))
        print(f"{name}, {learning:.1f}, {residual:.3f}, {np.median(fits):.1f}, {sampling:.2f}")
    return learnt[int(training.succeeded.sum() > limit)]


def with_nautilus(inference: Inference, values: Floats) -> Floats:
    def log_likelihood(places: Floats) -> Floats:
        found = inference.likelihood(values, inference.likelihood.emulator(places))
        return np.where(inference.region.holds(places), found, -np.inf)

    sampler = nautilus.Sampler(
        lambda places: places, log_likelihood, n_dim=len(inference.region.centre), n_live=500, n_networks=1,
        n_batch=500, vectorized=True, seed=1,
    )  # fmt: skip
    sampler.run(n_eff=2000)
    places, log_weights, _ = sampler.posterior()
    return np.asarray(np.random.default_rng(1).choice(places, 4000, p=np.exp(log_weights)))


def compare_samplers(inference: Inference, mocks: Table) -> None:
    """Against four independent runs of the first sampler together."""
    random = np.random.default_rng(2)

    def with_emcee(values: Floats, quick: bool = False) -> Floats:
        return inference.stages(values, random, quick=quick)[-1].places

    samplers: dict[str, Callable[[Floats], Floats]] = {
        "emcee for data": with_emcee,
        "emcee for a mock": lambda values: with_emcee(values, quick=True),
        "nautilus": lambda values: with_nautilus(inference, values),
    }
    rows: dict[str, list[Floats]] = {name: [] for name in samplers}
    for values in inference.likelihood.observed(mocks.values[:MOCKS_SAMPLED], random):
        reference = np.vstack([with_emcee(values) for _ in range(4)])
        for name, sample in samplers.items():
            began = time.process_time()
            places = sample(values)
            moved = (np.median(places, axis=0) - np.median(reference, axis=0)) / reference.std(axis=0)
            widths = width(places) / width(reference) - 1
            rows[name].append(np.array([time.process_time() - began, np.mean(moved**2), np.mean(widths**2)]))
    print("sampler, seconds a posterior, rms shift of the medians in deviations, rms error of the widths")
    for name, found in rows.items():
        seconds, moved, widths = np.mean(found, axis=0)
        print(f"{name}, {seconds:.2f}, {np.sqrt(moved):.3f}, {np.sqrt(widths):.1%}")


def main() -> None:
    options = flags.parser().parse_args(["posterior", "--quiet", *sys.argv[1:]])
    study, _ = study_of(options, FileGuard(pin_all=True))
    with study.open_bank(options.bank or options.output / output.BANK) as bank, on_cores(1):
        entries, training, mocks, region = study.tables(bank, lambda *_: sys.exit("the bank lacks runs"))
        runs = training.succeeded.sum()
        print(f"{runs} runs to learn from, {len(mocks)} mocks, {len(entries.values)} entries")
        compare_samplers(compare_learners(entries, training, mocks, region), mocks)


if __name__ == "__main__":
    main()
