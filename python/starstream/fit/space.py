"""The parameters of a fit: their bounds and starts, from TOML, and the axes that optimisers move along."""

import dataclasses
import math
import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from starstream._common import Floats, read_text
from starstream.errors import InputError


@dataclass(frozen=True)
class Parameter:
    """One number of a model. It is fixed if its bounds are equal."""

    name: str
    low: float
    high: float
    start: float | None = None
    pole: float | None = None
    """If set, optimisers step in the logarithm of the distance from this value, which is out of bounds."""

    @property
    def free(self) -> bool:
        return self.low < self.high

    def starting_at(self, start: float | None) -> "Parameter":
        """With another start, moved into the bounds."""
        return dataclasses.replace(
            self, start=None if start is None else min(max(start, self.low), self.high)
        )

    def to_axis(self, value: float) -> float:
        return value if self.pole is None else math.log(abs(value - self.pole))

    def from_axis(self, place: float) -> float:
        if self.pole is None:
            return place
        return self.pole + math.copysign(math.exp(place), self.low - self.pole)


class Axes:
    """Coordinates for some of the parameters, the others staying as they are in `base`."""

    def __init__(
        self, parameters: Sequence[Parameter], base: Floats, moving: Sequence[int] | None = None
    ) -> None:
        self.indices = [
            i for i in (range(len(parameters)) if moving is None else moving) if parameters[i].free
        ]
        self._parameters = [parameters[i] for i in self.indices]
        self._base = base
        self._low = np.array([parameter.low for parameter in parameters])
        self._high = np.array([parameter.high for parameter in parameters])
        self.low, self.high = np.sort([self.place(self._low), self.place(self._high)], axis=0)

    def place(self, point: Floats) -> Floats:
        """The coordinates of a point."""
        return np.array([p.to_axis(point[i]) for i, p in zip(self.indices, self._parameters, strict=True)])

    def unbounded_point(self, place: Floats) -> Floats:
        point = self._base.copy()
        point[self.indices] = [p.from_axis(x) for p, x in zip(self._parameters, place.tolist(), strict=True)]
        return point

    def bounded(self, point: Floats) -> Floats:
        return np.clip(point, self._low, self._high)

    def point(self, place: Floats) -> Floats:
        """All the parameters' values at these coordinates."""
        return self.bounded(self.unbounded_point(place))


def starting_point(parameters: Sequence[Parameter]) -> Floats:
    """Each parameter's start, or else the middle of its axis."""
    middle = [
        p.from_axis((p.to_axis(p.low) + p.to_axis(p.high)) / 2) if p.free else p.low for p in parameters
    ]
    return np.array([m if p.start is None else p.start for p, m in zip(parameters, middle, strict=True)])


def given_start(parameters: Sequence[Parameter]) -> Floats | None:
    """The starting point, if some free parameter has a start of its own."""
    return starting_point(parameters) if any(p.free and p.start is not None for p in parameters) else None


def read_bounds(path: str) -> dict[str, Parameter | str]:
    """The entries of a TOML file, in order. A string is an argument that is passed on as it is."""
    try:
        entries = tomllib.loads(read_text(path, 1 << 20))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{path}: {error}") from None
    if not entries:
        raise InputError(f"{path} names no parameter")
    parsed: dict[str, Parameter | str] = {}
    for name, entry in entries.items():
        try:
            parsed[name] = parse_entry(name, entry)
        except (InputError, OverflowError) as error:
            raise InputError(f"{path}: {name!r}: {error}") from None
    return parsed


def parse_entry(name: str, entry: Any) -> Parameter | str:
    """A number, a string, [min, max], or a table of min, max, start and log."""
    if not re.fullmatch(r"[\w-]+", name):
        raise InputError("a name has only letters, digits, - and _")
    if isinstance(entry, str):
        return entry
    if isinstance(entry, list):
        if len(entry) != 2:
            raise InputError("bounds are [min, max]")
        entry = {"min": entry[0], "max": entry[1]}
    if not isinstance(entry, dict):
        return Parameter(name, _number(entry), _number(entry), _number(entry))
    if not {"min", "max"} <= entry.keys() <= {"min", "max", "start", "log"}:
        raise InputError(f"a table has min, max, and perhaps start and log; this has {', '.join(entry)}")
    low, high, log = _number(entry["min"]), _number(entry["max"]), entry.get("log", False)
    start = _number(entry["start"]) if "start" in entry else None
    if not 0 <= high - low < math.inf:
        raise InputError(f"the bounds {low} to {high} are reversed, or too far apart")
    if start is not None and not low <= start <= high:
        raise InputError(f"the start {start} is outside the bounds")
    if not isinstance(log, bool) or (log and low <= 0):
        raise InputError("log is true or false, and needs positive bounds")
    return Parameter(name, low, high, start, 0.0 if log else None)


def _number(value: Any) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not math.isfinite(value):
        raise InputError(f"{value!r} is not a finite number")
    return float(value)
