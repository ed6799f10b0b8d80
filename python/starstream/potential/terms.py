"""The plain data of a potential, as nbody/potentials/part.hpp and external_field.hpp define them."""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from starstream import _core

Triple: TypeAlias = tuple[float, float, float]
Table: TypeAlias = tuple[int, int, int, float, float, bytes]


class Friction(NamedTuple):
    mass: float
    coulomb_log: float | None
    least_impact: float


class Path(NamedTuple):
    times: tuple[float, ...]
    points: tuple[tuple[Triple, Triple], ...]
    reflex: bool
    friction: Friction | None


class Term(NamedTuple):
    kind: str
    parameters: tuple[float, ...]
    table: Table | None = None
    axes: tuple[Triple, ...] = ()
    origin: Triple = (0.0, 0.0, 0.0)
    spin: tuple[float, float] | None = None
    path: Path | None = None


def paths_of(terms: Sequence[Term]) -> list[Path]:
    return list(dict.fromkeys(term.path for term in terms if term.path is not None))


def external_field(terms: Sequence[Term]) -> _core.ExternalField:
    """Raises InputError for a faulty term."""
    paths = paths_of(terms)
    parts = [(*term[:-1], None if term.path is None else paths.index(term.path)) for term in terms]
    return _core.ExternalField(parts, paths)
