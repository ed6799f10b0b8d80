"""The numbers that the data measure, as one vector, and the same numbers of each run."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import maximum_filter1d

from starstream import _core
from starstream._common import Floats
from starstream.histogram import Histogram

COUNTS = "counts"
MOMENTUM = "momentum"


@dataclass(frozen=True)
class Entries:
    """The data's count in each used bin, their dispersions and means, and their angular momentum."""

    terms: NDArray[np.str_]
    """"counts", "momentum" or the name of a statistic."""
    bins: NDArray[np.int64]
    """The row of the histogram, or the momentum's axis."""
    values: Floats
    errors: Floats

    @property
    def are_positive(self) -> NDArray[np.bool_]:
        """The counts and the dispersions."""
        return np.asarray((self.terms == COUNTS) | np.char.endswith(self.terms, "dispersion"))

    def digest(self) -> str:
        return hashlib.sha256(np.array([self.bins, self.values, self.errors]).tobytes()).hexdigest()

    def __getitem__(self, chosen: Any) -> "Entries":
        return Entries(self.terms[chosen], self.bins[chosen], self.values[chosen], self.errors[chosen])


@dataclass(frozen=True)
class Table:
    """Runs as numbers, one to a row."""

    places: Floats
    """The free parameters, in the unit cube of their box."""
    values: Floats
    """Of each entry, or NaN where the run leaves it empty. A failed run leaves them all empty."""
    stars: Floats
    """The run's bodies behind each value."""

    def __len__(self) -> int:
        return len(self.places)

    def __getitem__(self, rows: Any) -> "Table":
        return Table(self.places[rows], self.values[rows], self.stars[rows])

    def of_entries(self, chosen: Any) -> "Table":
        return Table(self.places, self.values[:, chosen], self.stars[:, chosen])

    @property
    def succeeded(self) -> NDArray[np.bool_]:
        return np.asarray(np.isfinite(self.values).any(axis=1))


def entries_of(data: Histogram, terms: Sequence[str]) -> Entries:
    """For a score with these terms. A count without an error gets Poisson's."""
    used = np.flatnonzero(data.used)
    counts, errors = (data.count * column.ravel()[used] for column in data.fraction)
    parts = [(COUNTS, used, counts, np.where(errors > 0, errors, np.sqrt(np.maximum(counts, 1))))]
    for name, statistic in data.statistics.items():
        if name in terms:
            bins, values = _core.compared(data._native, data._native, name)[0], statistic.value.ravel()
            parts.append((name, bins, values[bins], statistic.error.ravel()[bins]))
    if MOMENTUM in terms:
        contents = data._native.contents()
        parts.append((MOMENTUM, np.arange(3), contents["momentum"], contents["momentum_error"]))
    names, *columns = zip(*parts, strict=True)
    return Entries(np.repeat(names, [len(bins) for bins in columns[0]]), *map(np.concatenate, columns))


def tabulate(entries: Entries, data: Histogram, places: Floats, models: Iterable[Histogram | None]) -> Table:
    """None stands for a failed run. A model's counts are its stellar mass, in units of the data's stars."""
    values = np.full((len(places), len(entries.values)), np.nan)
    stars = np.zeros_like(values)
    columns = {str(term): entries.terms == term for term in np.unique(entries.terms)}
    for row, model in enumerate(models):
        if model is not None:
            for term, chosen in columns.items():
                values[row, chosen], stars[row, chosen] = _measure(term, entries.bins[chosen], data, model)
    return Table(places, values, stars)


def _measure(term: str, bins: NDArray[np.int64], data: Histogram, model: Histogram) -> tuple[Any, Any]:
    if term == MOMENTUM:
        return model._native.contents()["momentum"] or np.nan, model.count
    stars = model.count * model.fraction.value.ravel()
    if term == COUNTS:
        return stars[bins] * model.particle_mass / data.particle_mass, stars[bins]
    if term == "beta_dispersion" and data.smoothing_window > 2:
        stars = maximum_filter1d(stars, data.smoothing_window)
    return _core.compared(data._native, model._native, term)[1], stars[bins]
