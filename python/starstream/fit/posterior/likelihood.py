"""The likelihood of measured entries, from their own errors and the emulator's mean and scatter."""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import gammaln

from starstream._common import Floats
from starstream.fit.posterior.emulator import Emulator, Prediction
from starstream.fit.posterior.entries import COUNTS, MOMENTUM, Entries, Table

_LOG_NEVER = math.log(0.01)
"""A smaller chance of a value counts as none. So no value, however bad, costs as much as an empty entry."""
_DEGREES_OF_FREEDOM = (4, 6, 10, 16, 25, 40, 70, 150, 1000)


class Distance(NamedTuple):
    """Of the data from each prediction, under the covariance of the errors and the scatter together."""

    chi_squared: Floats
    log_determinant: Floats
    entries: Floats


class Likelihood:
    """Student's t in all the entries, times the chance that a run has a value for each.

    Some runs scatter more than others in all their entries at once, and the runs choose how heavy a tail
    that needs.
    """

    def __init__(self, entries: Entries, table: Table, seed: int) -> None:
        self.entries = entries
        self.emulator = Emulator(entries, table, seed)
        loadings = self.emulator.loadings
        self._products = (loadings[:, :, None] * loadings[:, None, :]).reshape(len(loadings), -1)
        # A bin's statistics are empty together, so they share one factor.
        places = np.where(entries.terms == COUNTS, -1, np.where(entries.terms == MOMENTUM, -2, entries.bins))
        self._shares = 1 / (places[:, None] == places).sum(axis=1)
        self._best_success = float(self.emulator.left_out.log_success.max())
        mocks = self.observed(table.values[table.succeeded], np.random.default_rng([seed, 1]))
        distance = self.distance(mocks, self.emulator.left_out)
        self.degrees_of_freedom = max(_DEGREES_OF_FREEDOM, key=lambda each: _student(distance, each).sum())

    def observed(self, values: Floats, random: np.random.Generator) -> Floats:
        """Runs as an observer with the data's errors would measure them."""
        return values + self.entries.errors * random.standard_normal(values.shape)

    def __call__(self, values: Floats, prediction: Prediction) -> Floats:
        """ln L at each place. NaN in `values` marks an entry that a mock leaves empty."""
        known = np.isfinite(values)
        filled = prediction.log_filled[:, known]
        empty = np.log(np.maximum(-np.expm1(prediction.log_filled[:, ~known]), math.exp(_LOG_NEVER)))
        chance = filled @ self._shares[known] + empty @ self._shares[~known] + prediction.log_success
        possible = np.minimum(filled.min(axis=1), prediction.log_success) > _LOG_NEVER
        density = _student(self.distance(values, prediction), self.degrees_of_freedom)
        return np.where(possible, density + chance, -np.inf)

    def lenient(self, values: Floats, prediction: Prediction) -> Floats:
        """For narrowing a box, where an entry that more bodies might fill must exclude nothing."""
        unknown = -np.expm1(prediction.log_filled) * self.emulator.spread**2
        widened = prediction._replace(error=np.sqrt(prediction.error**2 + unknown))
        density = _student(self.distance(values, widened), self.degrees_of_freedom)
        # Some place must be left, even if nearly all runs fail.
        possible = prediction.log_success >= min(_LOG_NEVER, self._best_success - 1)
        return np.where(possible, density + prediction.log_success, -np.inf)

    def distance(self, values: Floats, prediction: Prediction) -> Distance:
        """The covariance is a diagonal plus a few factors, so Woodbury's identity inverts it."""
        emulator, scatter = self.emulator, prediction.scatter
        known = np.isfinite(values)
        residual = emulator.scale(np.where(known, values, 0)) - prediction.mean
        variance = prediction.error**2 + scatter**2 * emulator.uniqueness
        weight = known / variance
        factors = emulator.loadings.shape[1]
        inner = ((weight * scatter**2) @ self._products).reshape(len(scatter), factors, factors)
        inner += np.eye(factors)
        along = (weight * scatter * residual) @ emulator.loadings
        explained = (along * np.linalg.solve(inner, along[..., None])[..., 0]).sum(axis=1)
        return Distance(
            np.maximum((weight * residual**2).sum(axis=1) - explained, 0),
            (known * np.log(variance)).sum(axis=1) + np.linalg.slogdet(inner)[1],
            known.sum(axis=-1),
        )

    def pulls(self, values: Floats, prediction: Prediction) -> Floats:
        """Each entry's residual, in units of its error and scatter together."""
        residual = self.emulator.scale(values) - prediction.mean
        return np.asarray(residual / np.hypot(prediction.error, prediction.scatter))

    def draw(self, prediction: Prediction, random: np.random.Generator) -> Floats:
        """The entries of an emulated run at each place, in the data's units."""
        emulator, rows = self.emulator, len(prediction.mean)
        shared = random.standard_normal((rows, emulator.loadings.shape[1])) @ emulator.loadings.T
        own = np.sqrt(emulator.uniqueness) * random.standard_normal(prediction.mean.shape)
        values = emulator.scale.inverse(prediction.mean + prediction.scatter * (shared + own))
        return np.where(self.entries.are_positive, np.maximum(values, 0), values)


def _student(distance: Distance, freedom: float) -> Floats:
    """The log density whose covariance, and not whose scale matrix, is that of `distance`."""
    chi_squared, log_determinant, count = distance
    constant = (
        gammaln((freedom + count) / 2) - gammaln(freedom / 2) - count / 2 * np.log((freedom - 2) * np.pi)
    )
    return np.asarray(
        constant - log_determinant / 2 - (freedom + count) / 2 * np.log1p(chi_squared / (freedom - 2))
    )
