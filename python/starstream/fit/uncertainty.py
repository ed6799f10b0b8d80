"""Standard errors from the Hessian of the log-likelihood at its maximum."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from starstream._common import Floats
from starstream.fit.evaluator import Evaluator
from starstream.fit.optimisers import Candidate
from starstream.fit.space import Parameter

_DROP = 2e-3
"""The fall in nats that a difference aims at: far above the noise, and well inside the quadratic region."""


class Uncertainty(NamedTuple):
    indices: list[int]
    """The parameters that have one."""
    covariance: Floats
    held: dict[int, str]
    """Why each other free parameter has none. The covariance holds them at their best values."""


def uncertainty(
    evaluate: Evaluator, parameters: Sequence[Parameter], best: Candidate, nats: float
) -> Uncertainty:
    """`nats` times a likelihood is its natural logarithm."""
    unit = np.eye(len(parameters))

    def drops(offsets: Sequence[Floats]) -> Floats:
        """The second difference along each offset."""
        if not offsets:
            return np.zeros(0)
        likelihoods = evaluate([best.point + sign * offset for offset in offsets for sign in (1, -1)])
        return np.asarray((best.likelihood - likelihoods).reshape(-1, 2).sum(axis=1) * nats)

    free = [i for i, parameter in enumerate(parameters) if parameter.free]
    span = np.array([parameter.high - parameter.low for parameter in parameters])
    room = np.array([min(x - p.low, p.high - x) for x, p in zip(best.point, parameters, strict=True)])
    held = {i: "at a bound" for i in free if room[i] <= 1e-7 * span[i]}
    indices = [i for i in free if i not in held]

    step = np.minimum(1e-4 * span, room)
    for _ in range(3):
        fall = np.nan_to_num(drops([step[i] * unit[i] for i in indices]), posinf=1e3)
        step[indices] *= np.sqrt(_DROP / np.maximum(fall, 1e-3 * _DROP))
        step = np.minimum(step, np.minimum(room, span / 20))

    curvature = np.diag(drops([step[i] * unit[i] for i in indices]))
    pairs = list(itertools.combinations(range(len(indices)), 2))
    both = drops([step * (unit[indices[a]] + unit[indices[b]]) for a, b in pairs])
    with np.errstate(invalid="ignore"):
        for (a, b), fall_of_both in zip(pairs, both, strict=True):
            curvature[a, b] = curvature[b, a] = (fall_of_both - curvature[a, a] - curvature[b, b]) / 2

    while indices and (worst := _least_determined(curvature)) is not None:
        held[indices.pop(worst)] = "not constrained"
        curvature = np.delete(np.delete(curvature, worst, 0), worst, 1)
    inverse = np.linalg.inv(curvature)
    return Uncertainty(indices, (inverse + inverse.T) / 2 * np.outer(step[indices], step[indices]), held)


def _least_determined(curvature: Floats) -> int | None:
    """The row that most keeps the matrix from being clearly positive definite, if one does."""
    if not np.isfinite(curvature).all():
        return int(np.argmax((~np.isfinite(curvature)).sum(axis=0)))
    values, vectors = np.linalg.eigh(curvature)
    return None if values[0] > 1e-6 * _DROP else int(np.argmax(abs(vectors[:, 0])))
