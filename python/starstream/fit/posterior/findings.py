"""What a study finds, as data."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from starstream._common import Floats
from starstream.fit.posterior.calibration import Calibration
from starstream.fit.posterior.entries import Entries
from starstream.fit.posterior.rounds import Box, Round
from starstream.histogram import Histogram, Likelihood


class Problem(NamedTuple):
    kind: str
    message: str
    parameter: str | None = None
    """The one whose interval it spoils, or None if it spoils them all."""


@dataclass
class Effort:
    runs: int = 0
    new_runs: int = 0
    """Those that the bank did not hold at the start."""
    failures: Counter[str] = field(default_factory=Counter)
    rounds: list[dict[str, Any]] = field(default_factory=list)
    """Each one's runs, failures and fixed parameters."""


class Mass(NamedTuple):
    samples: Floats
    """In solar masses."""
    is_resolved: bool
    """Whether the error of its smooth function is small, in itself or beside the posterior's width."""


class Check(NamedTuple):
    """Fresh runs of the best model."""

    plan: Round
    scores: list[Likelihood]
    """MilkyWay@home's likelihood of each run that did not fail."""
    shifts: Floats | None
    """How far each median moves, in standard deviations, if these runs' mean replaces the reference."""


@dataclass(frozen=True)
class Sampled:
    entries: Entries
    names: list[str]
    """Of the quantities: the free parameters, and then the masses that vary."""
    places: Floats
    masses: dict[str, Mass]
    predictions: Floats
    """The entries of an emulated run, for some samples."""
    best: tuple[float, ...]
    command: str
    pulls: Floats
    """Of each entry at the best point, as is `scatter_over_error`."""
    scatter_over_error: Floats
    misfit: float
    powers: Floats
    calibration: Calibration
    prior_widths: Floats
    """Like the calibration's `box_widths`, but before any narrowing."""
    checks: list[Check]


@dataclass(frozen=True)
class Findings:
    data: Histogram
    question: dict[str, Any]
    """What a later posterior must share with this one to replace it."""
    prior: Box
    box: Box
    """That of the last round."""
    effort: Effort
    problems: list[Problem]
    sampled: Sampled | None = None
    """None if the bank is too small to learn anything."""
