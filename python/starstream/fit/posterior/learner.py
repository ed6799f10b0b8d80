"""Smooth functions of the parameters, learnt from noisy runs by scikit-learn."""

import contextlib
import warnings
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Protocol

import numpy as np
from joblib import Parallel, delayed
from numpy.typing import NDArray
from sklearn.exceptions import ConvergenceWarning
from sklearn.gaussian_process import GaussianProcessRegressor, kernels
from sklearn.neural_network import MLPRegressor

from starstream._common import Floats

MOST_ROWS_FOR_A_PROCESS = 1000
_ROWS_FOR_LENGTH_SCALES = 200
_NOISE_RATIOS = np.geomspace(1e-8, 100, 31)
_FOLDS = 5
_LAYERS = (128, 128, 128)
"""A stream's counts change sharply where its progenitor just survives, which two layers follow poorly."""
_NETWORK_STEPS = 15000
_RATES = np.repeat([1e-2, 3e-3, 5e-4], 6)
_LEAST_WEIGHT = 1e-7


class Learnt(Protocol):
    left_out: Floats
    """For each row that it learnt from, what it predicts without that row."""

    def __call__(self, places: Floats) -> Floats: ...


def learn(places: Floats, targets: Floats, groups: Sequence[Any], seed: int) -> Learnt:
    """`places` are about the unit cube, and each column of `targets` has a mean of 0 and a deviation near 1.

    A Gaussian process learns from few runs in seconds, and networks make more of many.
    """
    if len(places) <= MOST_ROWS_FOR_A_PROCESS:
        return Processes(places, targets, groups)
    return Networks(places, targets, seed)


@contextlib.contextmanager
def fixed_effort() -> Iterator[None]:
    """An optimiser may end at a limit. The residuals of left-out runs then show what that costs."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        yield


class Processes:
    """A Gaussian process for each column, with its own noise. A group of columns shares its length scales."""

    def __init__(self, places: Floats, targets: Floats, groups: Sequence[Any]) -> None:
        self._places = places
        self._parts: list[tuple[NDArray[np.bool_], Callable[[Floats, Floats], Floats], Floats]] = []
        self.left_out = np.empty_like(targets)
        for group in dict.fromkeys(groups):
            columns = np.array(groups) == group
            own, few = targets[:, columns], slice(_ROWS_FOR_LENGTH_SCALES)
            smooth = kernels.Matern(np.ones(places.shape[1]), (0.03, 100), nu=2.5)
            whole = kernels.ConstantKernel(1, (1e-3, 1e3)) * smooth + kernels.WhiteKernel(0.1, (1e-6, 2))
            with fixed_effort():
                kernel = GaussianProcessRegressor(whole).fit(places[few], own[few]).kernel_.k1.k2
            weights, self.left_out[:, columns] = _solve(kernel(places), own)
            self._parts.append((columns, kernel, weights))

    def __call__(self, places: Floats) -> Floats:
        found = np.empty((len(places), self.left_out.shape[1]))
        for columns, kernel, weights in self._parts:
            found[:, columns] = kernel(places, self._places) @ weights
        return found


def _solve(kernel: Floats, targets: Floats) -> tuple[Floats, Floats]:
    """The weights and the left-out predictions, with the noise that is likeliest for each column.

    Rasmussen and Williams 2006, equations 5.8 and 5.12. One eigenbasis serves every level of noise.
    """
    eigenvalues, basis = np.linalg.eigh(kernel)
    spectra = np.maximum(eigenvalues, 0) + _NOISE_RATIOS[:, None]
    along = basis.T @ targets
    costs = len(kernel) * np.log((1 / spectra) @ along**2 + 1e-300) + np.log(spectra).sum(axis=1)[:, None]
    inverse = 1 / spectra[costs.argmin(axis=0)].T
    weights = basis @ (inverse * along)
    return weights, targets - weights / (basis**2 @ inverse)


class Networks:
    """The mean of several neural networks, each of which has not seen one part of the rows."""

    def __init__(self, places: Floats, targets: Floats, seed: int) -> None:
        inputs, parts = self._inputs(places), np.arange(len(places)) % _FOLDS
        networks = Parallel()(
            delayed(_train)(inputs[parts != fold], targets[parts != fold], (seed + fold) % 2**32)
            for fold in range(_FOLDS)
        )
        self._weights = [np.array(layer) for layer in zip(*(each.coefs_ for each in networks), strict=True)]
        self._biases = [
            np.array(layer) for layer in zip(*(each.intercepts_ for each in networks), strict=True)
        ]
        self.left_out = self._outputs(places)[parts, np.arange(len(places))]

    @staticmethod
    def _inputs(places: Floats) -> NDArray[np.float32]:
        return (2 * places - 1).astype(np.float32)

    def _outputs(self, places: Floats) -> Floats:
        """Of each network. For a few places, the checks in `predict` would take most of the time."""
        found: Any = self._inputs(places)
        for layer, (weights, biases) in enumerate(zip(self._weights, self._biases, strict=True)):
            found = (np.maximum(found, 0) if layer else found) @ weights + biases[:, None]
        return np.asarray(found, float)

    def __call__(self, places: Floats) -> Floats:
        return np.asarray(self._outputs(places).mean(axis=0))


def _train(inputs: NDArray[np.float32], targets: Floats, seed: int) -> MLPRegressor:
    """Adam, in short stages with a falling rate.

    An idle unit's weights decay to subnormal numbers within 2,000 steps, and those slow an Intel processor
    several times over. So each stage ends by setting the smallest to 0, where they stay.
    """
    batch = min(128, len(inputs))
    epochs = max(round(_NETWORK_STEPS * batch / len(inputs) / len(_RATES)), 3)
    network = MLPRegressor(
        hidden_layer_sizes=_LAYERS, batch_size=batch, max_iter=epochs, n_iter_no_change=len(_RATES) * epochs,
        alpha=20 * targets.shape[1] / len(inputs), warm_start=True, random_state=seed,
    )  # fmt: skip
    outputs = targets.astype(np.float32)
    for rate in _RATES:
        with fixed_effort(), warnings.catch_warnings():
            # scikit-learn turns Ctrl-C into this warning, and would go on with a half-trained network.
            warnings.filterwarnings("error", "Training interrupted")
            try:
                network.set_params(learning_rate_init=rate).fit(inputs, outputs.squeeze())
            except UserWarning:
                raise KeyboardInterrupt from None
        for weights in network.coefs_:
            weights[abs(weights) < _LEAST_WEIGHT] = 0
    return network
