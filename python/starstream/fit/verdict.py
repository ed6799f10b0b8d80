"""What an evaluation finds, and how a search ranks it."""

import math
from typing import NamedTuple, TypeAlias

from starstream import _core


class Trial(NamedTuple):
    """One evaluation: the parameters' values, and which of a model's random bodies are drawn."""

    point: tuple[float, ...]
    draw: int


class Counted(NamedTuple):
    """An N-body likelihood, with the counts of `Likelihood`."""

    likelihood: float
    measured_entries: int
    empty_entries: int

    @property
    def mostly_empty(self) -> bool:
        """An entry without a value can cost less than a bad value, so such a likelihood says little."""
        return 2 * self.empty_entries > self.measured_entries


Verdict: TypeAlias = float | Counted | str
"""A likelihood, or why there is none."""


def likelihood_of(verdict: Verdict) -> float:
    """-inf for a failure."""
    if isinstance(verdict, str):
        return -math.inf
    return verdict.likelihood if isinstance(verdict, Counted) else verdict


def may_win(verdict: Verdict) -> bool:
    return not isinstance(verdict, str) and not (isinstance(verdict, Counted) and verdict.mostly_empty)


def merit(verdict: Verdict) -> float:
    """What a search maximises. Mostly empty models come after all others, and the emptier the later."""
    if isinstance(verdict, Counted) and verdict.mostly_empty:
        return verdict.likelihood + _core.WORST_LIKELIHOOD * verdict.empty_entries
    return likelihood_of(verdict)
