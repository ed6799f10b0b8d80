"""How the entries of a run are distributed, as a function of the parameters.

It learns from the runs and from the data's errors, and never sees the data's values.
"""

import dataclasses
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import log_expit
from sklearn.decomposition import FactorAnalysis
from sklearn.linear_model import GammaRegressor, LogisticRegression, Ridge

from starstream._common import Floats
from starstream.fit.posterior.entries import Entries, Table
from starstream.fit.posterior.learner import fixed_effort, learn
from starstream.fit.posterior.region import Rounding

LEAST_VALUES = 10
"""An entry that fewer runs fill cannot be learnt."""

_LINEAR_RANGE = 6
"""In units of the data's error, so that a Gaussian error stays Gaussian on the emulator's scale."""
_MOST_FACTORS = 10


class Prediction(NamedTuple):
    """A row for each place, and a column for each entry, on the emulator's scale."""

    mean: Floats
    scatter: Floats
    """The standard deviation of a run about that mean: that between draws, and the emulator's own error."""
    error: Floats
    """The data's."""
    log_filled: Floats
    """The logarithm of the chance that a run has a value for the entry."""
    log_success: Floats
    """For each place, that of the chance that a run does not fail."""


class Scale:
    """Linear within some errors of an entry's centre and logarithmic beyond, since counts span decades."""

    def __init__(self, entries: Entries, values: Floats) -> None:
        positive = entries.are_positive
        self._centre = np.where(positive, 0, np.nanmedian(values, axis=0))
        spread = np.nanmedian(abs(values - self._centre), axis=0)
        self._width = np.maximum(_LINEAR_RANGE * entries.errors, np.where(positive, 0.2, 3) * spread)
        self._errors = entries.errors

    def __call__(self, values: Floats) -> Floats:
        return np.asarray(np.arcsinh((values - self._centre) / self._width))

    def inverse(self, scaled: Floats) -> Floats:
        return np.asarray(self._centre + self._width * np.sinh(scaled))

    def errors_at(self, scaled: Floats) -> Floats:
        return np.asarray(self._errors / (self._width * np.cosh(scaled)))


def learnable(table: Table) -> NDArray[np.bool_]:
    """For each entry, whether enough runs fill it."""
    return np.asarray(np.isfinite(table.values).sum(axis=0) >= LEAST_VALUES)


class Emulator:
    """Every entry must be `learnable`."""

    loadings: Floats
    """Entries by factors. With `uniqueness` they give the correlations of the scatter, as W Wᵀ + diag(u)."""
    uniqueness: Floats
    left_out: Prediction
    """For each run that succeeded, without that run."""

    def __init__(self, entries: Entries, table: Table, seed: int) -> None:
        self._rounding = Rounding(table.places)
        table = dataclasses.replace(table, places=self._rounding(table.places))
        self._success = _Success(table)
        table = table[table.succeeded]
        self.scale = Scale(entries, table.values)
        scaled = self.scale(table.values)
        filled = np.isfinite(scaled)
        # The stars behind an entry are learnt too, where they decide whether it has a value.
        self._at_risk = ~filled.all(axis=0)
        targets = np.hstack([_completed(table.places, scaled), np.log1p(table.stars[:, self._at_risk])])
        self._offset, self._unit = targets.mean(axis=0), np.maximum(targets.std(axis=0), 1e-6)
        groups = [*entries.are_positive, *[True] * int(self._at_risk.sum())]  # the shape, and the track
        self._learnt = learn(table.places, (targets - self._offset) / self._unit, groups, seed)
        self.spread = self._unit[: len(entries.terms)]
        """Of each entry over the whole box."""

        mean, stars = self._split(self._learnt.left_out)
        self._filling = _Filling(stars, filled[:, self._at_risk], entries.terms[self._at_risk])
        self._scatter = _Scatter(table.places, self._learnt.left_out[:, : len(self.spread)], scaled - mean)
        self.left_out = self._prediction(table.places, self._learnt.left_out)
        self.loadings, self.uniqueness = _factors((scaled - mean) / self.left_out.scatter)

    def __call__(self, places: Floats) -> Prediction:
        rounded = self._rounding(places)
        return self._prediction(rounded, self._learnt(rounded))

    def _split(self, outputs: Floats) -> tuple[Floats, Floats]:
        mean, stars = np.hsplit(self._offset + self._unit * outputs, [len(self.spread)])
        return mean, stars

    def _prediction(self, places: Floats, outputs: Floats) -> Prediction:
        mean, stars = self._split(outputs)
        log_filled = np.zeros_like(mean)
        log_filled[:, self._at_risk] = self._filling(stars)
        scatter = self._scatter(places, outputs[:, : len(self.spread)])
        return Prediction(mean, scatter, self.scale.errors_at(mean), log_filled, self._success(places))


def _quadratic(places: Floats) -> Floats:
    centred, (first, second) = 2 * places - 1, np.triu_indices(places.shape[1])
    return np.hstack([centred, centred[:, first] * centred[:, second]])


def _completed(places: Floats, values: Floats) -> Floats:
    """The learners need every value, so an empty one continues its entry's trend."""
    features, completed = _quadratic(places), values.copy()
    for column in completed.T:
        if (empty := np.isnan(column)).any():
            known = column[~empty]
            trend = Ridge(1.0).fit(features[~empty], known).predict(features[empty])
            column[empty] = np.clip(trend, known.min(), known.max())
    return completed


class _Scatter:
    """Each entry's variance, whose logarithm is quadratic in each parameter and in the entry's own mean."""

    def __init__(self, places: Floats, means: Floats, residuals: Floats) -> None:
        shared, own = self._features(places, means)
        rows = []
        for k, squares in enumerate(residuals.T**2):
            known = np.isfinite(squares)
            features = np.column_stack([shared, own[0][:, k], own[1][:, k]])[known]
            unit = squares[known].mean() + 1e-12
            with fixed_effort():
                model = GammaRegressor(alpha=10 / known.sum()).fit(features, squares[known] / unit + 1e-3)
            intercept = model.intercept_ + np.log(unit)
            rows.append(
                [*model.coef_, intercept, *(intercept + np.quantile(features @ model.coef_, [0.02, 1]))]
            )
        self._shared, (self._linear, self._square, self._intercept, self._least, self._most) = np.vsplit(
            np.transpose(rows), [-5]
        )

    @staticmethod
    def _features(places: Floats, means: Floats) -> tuple[Floats, tuple[Floats, Floats]]:
        centred, level = 2 * places - 1, np.clip(means, -3, 3)
        return np.hstack([centred, centred**2]), (level, level**2 / 2)

    def __call__(self, places: Floats, means: Floats) -> Floats:
        shared, own = self._features(places, means)
        logarithm = shared @ self._shared + self._linear * own[0] + self._square * own[1] + self._intercept
        return np.asarray(np.exp(np.clip(logarithm, self._least, self._most) / 2))


def _logistic(features: Floats, outcomes: NDArray[np.bool_], prior_variance: float) -> tuple[Floats, float]:
    """The slopes, which have a Gaussian prior, and the intercept.

    Weights set that prior in every release of scikit-learn, whereas 1.10 replaces its argument C by alpha.
    """
    with fixed_effort():
        weights = np.full(len(outcomes), prior_variance)
        model = LogisticRegression().fit(features, outcomes, sample_weight=weights)
    return model.coef_[0], model.intercept_.item()


class _Filling:
    """The logarithm of the chance of a value, which is logistic in that of the expected stars."""

    def __init__(self, stars: Floats, filled: NDArray[np.bool_], terms: NDArray[np.str_]) -> None:
        self._slope, self._intercept = np.zeros((2, len(terms)))
        for term in np.unique(terms):
            own = terms == term
            self._slope[own], self._intercept[own] = _logistic(
                stars[:, own].reshape(-1, 1), filled[:, own].ravel(), prior_variance=10.0
            )

    def __call__(self, stars: Floats) -> Floats:
        return np.asarray(log_expit(self._slope * stars + self._intercept))


class _Success:
    """The logarithm of the chance that a run does not fail, which is logistic in a quadratic of the place."""

    def __init__(self, table: Table) -> None:
        self._model = None
        if not table.succeeded.all():
            self._model = _logistic(_quadratic(table.places), table.succeeded, prior_variance=30.0)

    def __call__(self, places: Floats) -> Floats:
        if self._model is None:
            return np.zeros(len(places))
        slopes, intercept = self._model
        return np.asarray(log_expit(_quadratic(places) @ slopes + intercept))


def _factors(residuals: Floats) -> tuple[Floats, Floats]:
    """As many as stand out of the noise: above the edge of Marchenko and Pastur's law for the eigenvalues."""
    rows, columns = residuals.shape
    residuals = np.clip(np.nan_to_num(residuals), -4, 4)
    residuals /= np.maximum(residuals.std(axis=0), 1e-6)
    eigenvalues = np.linalg.svd(residuals, compute_uv=False) ** 2 / rows
    count = 0
    while count < min(_MOST_FACTORS, columns // 2, rows // 10):
        noise = eigenvalues[count:].sum() / (columns - count)
        if eigenvalues[count] <= noise * (1 + np.sqrt(columns / rows)) ** 2:
            break
        count += 1
    if count == 0:
        return np.zeros((columns, 0)), np.ones(columns)
    with fixed_effort():
        loadings = FactorAnalysis(count, svd_method="lapack", tol=0.1).fit(residuals).components_.T
    return loadings, np.maximum(1 - (loadings**2).sum(axis=1), 0.05)
