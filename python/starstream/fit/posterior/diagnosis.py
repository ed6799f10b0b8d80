"""Why a posterior, or one of its intervals, cannot be trusted."""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.signal import find_peaks
from scipy.stats import chi2

from starstream._common import Floats
from starstream.fit.posterior.calibration import LEAST_MOCKS, Calibration
from starstream.fit.posterior.emulator import LEAST_VALUES
from starstream.fit.posterior.entries import Table
from starstream.fit.posterior.findings import Check, Problem
from starstream.fit.posterior.rounds import Box

_RUNS_FOR_EACH_PARAMETER = 20
_EDGE_DENSITY = 0.15
"""Of the peak's. A Gaussian has it two standard deviations from its mean."""
_LEAST_MODE = 0.03
_SHARE_AT_FAILURES = 0.02


def runs_to_learn(parameters: int) -> int:
    return max(100, _RUNS_FOR_EACH_PARAMETER * parameters)


def small_bank(cause: str, remedy: str = "more runs") -> Problem:
    return Problem("bank too small", f"The bank is too small: {cause}. Ask for {remedy}.")


def of_bank(successes: int, learnt_from: int, box: Box) -> list[Problem]:
    least = runs_to_learn(len(box.free))
    if successes >= 2 * LEAST_MOCKS and learnt_from >= least:
        return []
    needs = f"it needs {least} runs to learn from and {LEAST_MOCKS} to test the intervals"
    return [small_bank(f"{needs}, and has {successes} that did not fail")]


def of_unlearnable(table: Table) -> list[Problem]:
    """`table` has the entries that the emulator leaves out."""
    count, never = table.values.shape[1], int(np.isnan(table.values).all(axis=0).sum())
    if never:
        return [no_fit(f"every run leaves {never} of their values empty, as too few bodies can")]
    cause = f"for {count} of the data's values, fewer than {LEAST_VALUES} runs have one"
    return [small_bank(cause, "more runs or more bodies")] if count else []


def of_calibration(calibration: Calibration, quantities: Sequence[str]) -> list[Problem]:
    names = list(itertools.compress(quantities, calibration.too_narrow))
    cause = f"on mocks, the intervals of {', '.join(names)} miss the truth too often"
    return [small_bank(cause)._replace(kind="not calibrated")] if names else []


def no_fit(cause: str) -> Problem:
    return Problem("no fit", f"No model fits the data: {cause}.")


def of_fit(misfit: float, count: int, calibration: Calibration) -> list[Problem]:
    """The mocks show how badly a true model can fit. With heavy tails, that is worse than χ² allows."""
    mocks = calibration.misfits[np.isfinite(calibration.misfits)]
    worst = np.quantile(mocks, 0.99) if len(mocks) else 0
    if misfit <= worst or chi2.sf(misfit * count, count) > 1e-3:
        return []
    return [
        no_fit(f"chi-squared is {misfit * count:.0f} for {count} entries, worse than for 99% of the mocks")
    ]


def of_check(check: Check, quantities: Sequence[str]) -> list[Problem]:
    """A change may cost half a standard deviation, and three times the noise of the runs' mean.

    Without one, the shifts are the emulator's error, which the posterior's width allows for.
    """
    allowed = 0.5 + 3 / np.sqrt(len(check.scores)) if check.plan.changes else 3
    changes = "".join(f" with {name} = {value:g}" for name, value in check.plan.changes.items())
    if check.shifts is None:
        cause = "fill other bins"
    elif (largest := abs(check.shifts).max()) > allowed:
        cause = f"move {quantities[int(abs(check.shifts).argmax())]} by {largest:.1f} standard deviations"
    else:
        return []
    return [
        Problem(
            "check failed", f"Fresh runs of the best model{changes} disagree with the bank: they {cause}."
        )
    ]


def touched_ends(places: Floats) -> list[bool]:
    """Whether one parameter's posterior reaches the lower and the upper end of the box."""
    counts, _ = np.histogram(places, int(np.clip(4 / max(places.std(), 1e-6), 50, 10_000)), (0, 1))
    return [bool(count > min(_EDGE_DENSITY * counts.max(), 0.01 * len(places))) for count in counts[[0, -1]]]


def of_bounds(places: Floats, box: Box, prior: Box) -> list[Problem]:
    problems = []
    for column, own, given in zip(places.T, box.free, prior.free, strict=True):
        ends = zip(("lower", "upper"), (own.low, own.high), (given.low, given.high), strict=True)
        touched = [end for end, touches in zip(ends, touched_ends(column), strict=True) if touches]
        for side, value, bound in touched:
            if not np.isclose(value, bound, rtol=1e-9, atol=0):
                message = (
                    f"The posterior of {own.name} reaches the {side} edge of the narrowed box, {value:.6g}"
                )
                problems.append(Problem("narrowed too far", f"{message}. Narrow with more runs or bodies."))
        if len(touched) == 2:
            message = f"The data do not confine {own.name}: its posterior touches both bounds."
            problems.append(Problem("touches a bound", message, own.name))
        elif touched:
            side, value, _ = touched[0]
            message = f"The posterior of {own.name} touches its {side} bound, {value:.6g}."
            problems.append(Problem("touches a bound", message, own.name))
    return problems


def of_planes(places: Floats, box: Box) -> list[Problem]:
    if any(any(touched_ends(column)) for column in box.region.between_planes(places).T):
        message = "The posterior reaches a corner that was cut off the narrowed box."
        return [Problem("narrowed too far", f"{message} Narrow with more runs or bodies.")]
    return []


def of_failures(log_success: Floats) -> list[Problem]:
    """From the chance at each sample. The edge of the models that fail cuts a posterior as a bound does."""
    if np.mean(log_success < np.log(0.5)) > _SHARE_AT_FAILURES:
        return [Problem("touches a bound", "The posterior touches the models whose runs fail.")]
    return []


def modes(places: Floats, values: Floats) -> list[dict[str, Any]]:
    """Those of one parameter, parted where its density falls under half of the lower peak."""
    counts, edges = np.histogram(places, 60)
    density = gaussian_filter1d(counts.astype(float), 1.5)
    peaks, shape = find_peaks(np.pad(density, 1), prominence=0)
    peaks = peaks[shape["prominences"] > density[peaks - 1] / 2] - 1
    cuts = [edges[a + np.argmin(density[a:b])] for a, b in itertools.pairwise(peaks)]
    members = np.digitize(places, cuts)
    shares = np.bincount(members) / len(places)
    return [
        {"median": float(np.median(values[members == index])), "share": float(share)}
        for index, share in enumerate(shares)
        if share >= _LEAST_MODE
    ]
