"""A model's histogram over the data's."""

import math

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from starstream._common import Floats
from starstream.errors import InputError
from starstream.histogram import Histogram, Measured
from starstream.plot.style import COLOURS, GREY, new_figure

_EMPTY_LABEL = "no value in the model"
_EMPTY_COLOUR = "#c00000"

LABELS = {
    "fraction": "fraction of stars",
    "beta_dispersion": "dispersion of β (deg)",
    "velocity_dispersion": "dispersion of $v_\\mathrm{los}$ (GSR, kpc/Gyr)",
    "beta_mean": "mean β (deg)",
    "velocity_mean": "mean $v_\\mathrm{los}$ (GSR, kpc/Gyr)",
    "distance": "mean distance (kpc)",
    "proper_motion_dec": "mean $μ_δ$ (mas/yr)",
    "proper_motion_ra": "mean $μ_α$ cos δ (mas/yr)",
}


def _quantities(histogram: Histogram, used: NDArray[np.bool_]) -> dict[str, Measured]:
    """NaN in each bin that is not used, or has no value. A fraction has a value even without an error."""
    found = {}
    for name, (value, error) in {"fraction": histogram.fraction, **histogram.statistics}.items():
        known = used if name == "fraction" else used & (error > 0)
        found[name] = Measured(np.where(known, value, np.nan), np.where(known, np.maximum(error, 0), np.nan))
    return found


def histograms(data: Histogram, model: Histogram) -> Figure:
    """A panel for the counts and for each statistic that the data measure, with residuals in standard errors.

    A red cross marks each of the data's values that a score counts as empty in the model. A statistic whose
    columns the model lacks is left out. A grid with several bins in β has a colour for each. Line-of-sight
    velocities are in the Galactic standard of rest (GSR), in kpc/Gyr.
    """
    if data.used.shape != model.used.shape:
        raise InputError(f"the data have {data.used.shape} bins in λ and β, and the model {model.used.shape}")
    if not data.used.any():
        raise InputError("the data use no bin")
    observed, modelled = _quantities(data, data.used), _quantities(model, np.ones_like(data.used))
    measured = {name for name, quantity in observed.items() if np.isfinite(quantity.value).any()}
    names = [name for name in LABELS if name in measured and name in modelled]
    rows = math.ceil(len(names) / 4)
    columns = math.ceil(len(names) / rows)
    figure = new_figure(max(3.6 * columns, 5), 3.6 * rows)
    cells = figure.add_gridspec(2 * rows, columns, height_ratios=[3, 1] * rows)
    for i, name in enumerate(names):
        row, column = divmod(i, columns)
        upper = figure.add_subplot(cells[2 * row, column], sharex=figure.axes[0] if i else None)
        lower = figure.add_subplot(cells[2 * row + 1, column], sharex=upper)
        upper.set_ylabel(LABELS[name])
        _compare(upper, lower, data.lambda_, data.beta[0], observed[name], modelled[name])
        window = data.smoothing_window if name == "beta_dispersion" else 1
        _mark_empty(upper, lower, data.lambda_, observed[name], _lacks_value(modelled[name], window))
    entries: dict[str, Artist] = {}
    for axes in figure.axes:
        handles, labels = axes.get_legend_handles_labels()
        entries.update(zip(labels, handles, strict=True))
    figure.legend(entries.values(), entries.keys(), loc="outside upper center", ncols=4, frameon=False)
    return figure


def _compare(upper: Axes, lower: Axes, along: Floats, betas: Floats, data: Measured, model: Measured) -> None:
    error = np.hypot(data.error, model.error)
    residual = (model.value - data.value) / np.where(error > 0, error, np.nan)
    for j, beta in enumerate(betas):
        colour, x, value = COLOURS[j % len(COLOURS)], along[:, j], model.value[:, j]
        single = len(betas) == 1
        low, high = value - model.error[:, j], value + model.error[:, j]
        upper.fill_between(x, low, high, step="mid", color=colour, alpha=0.25, linewidth=0)
        upper.step(x, value, where="mid", color=colour, label="model" if single else f"model, β = {beta:g}°")
        upper.errorbar(
            x, data.value[:, j], data.error[:, j], fmt=".", color="k" if single else colour, linewidth=0.8,
            label=None if j else "data",
        )  # fmt: skip
        lower.plot(x, residual[:, j], ".", color=colour)
    upper.tick_params(labelbottom=False)
    lower.axhspan(-1, 1, color=GREY, alpha=0.25, linewidth=0)
    lower.yaxis.set_major_locator(MaxNLocator(3, symmetric=True))
    lower.set(xlabel="λ (deg)", ylabel="model − data\n(std. errors)")


def _lacks_value(model: Measured, window: int) -> NDArray[np.bool_]:
    """The bins that a score counts as empty: those with no value in the window of rows around them."""
    reach = (window - 1) // 2
    rows = sliding_window_view(np.pad(np.isfinite(model.value).ravel(), reach), 2 * reach + 1)
    return np.logical_not(rows.any(axis=1)).reshape(model.value.shape)


def _mark_empty(upper: Axes, lower: Axes, along: Floats, data: Measured, lacking: NDArray[np.bool_]) -> None:
    empty = np.isfinite(data.value) & lacking
    if not empty.any():
        return
    upper.plot(along[empty], data.value[empty], "x", color=_EMPTY_COLOUR, markersize=8, label=_EMPTY_LABEL)
    lower.vlines(along[empty], 0, 1, transform=lower.get_xaxis_transform(), color=_EMPTY_COLOUR, alpha=0.4)
    count = f"no value in {empty.sum()} of {np.isfinite(data.value).sum()}"
    upper.set_title(count, loc="right", color=_EMPTY_COLOUR, fontsize="small")
