"""What a run reports."""

from dataclasses import dataclass
from typing import Any, NoReturn

from starstream import _core
from starstream._loaded import Loaded
from starstream.bodies import Bodies
from starstream.energy import History
from starstream.errors import Error
from starstream.histogram import Histogram, Likelihood


@dataclass(frozen=True, eq=False)
class Outcome:
    """What a run reports: its best step if it is a workunit with `useBestLike`, or else its latest."""

    step: int
    time: float
    bodies: Bodies
    histogram: Histogram | None
    """None for a Model without data or a grid, and for a workunit without `makeHistogram`."""
    likelihood: Likelihood | None
    """None without data."""
    history: History | None = None
    """The energy and the bound mass against time, if the run was asked for them."""


@dataclass(frozen=True, eq=False)
class Failure:
    """Stands in a list of outcomes for a model that failed.

    It is false, and asking it for any field of an Outcome raises its `error`.
    """

    error: Error

    def __bool__(self) -> bool:
        return False

    def __getattr__(self, name: str) -> NoReturn:
        if name in Outcome.__dataclass_fields__:
            raise self.error
        raise AttributeError(name)


def outcome_of(batch: _core.Batch, member: int, model: Loaded) -> Outcome:
    """Raises the member's error, if it has one."""
    fields: dict[str, Any] = batch.outcome(member)
    return Outcome(
        fields["step"],
        fields["time"],
        model.bodies(fields["bodies"], fields["time"]),
        None if fields["histogram"] is None else Histogram(fields["histogram"], model.sources),
        None if fields["likelihood"] is None else Likelihood(*fields["likelihood"]),
    )
