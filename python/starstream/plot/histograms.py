"""A model's histogram over the data's."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from starstream._common import Floats
from starstream.errors import InputError
from starstream.histogram import Histogram, Measured
from starstream.plot.style import COLOURS, GREY, new_figure

_LABELS = {
    "fraction": "fraction of stars",
    "beta_dispersion": "dispersion of β (deg)",
    "velocity_dispersion": "dispersion of $v_\\mathrm{los}$ (kpc/Gyr)",
    "beta_mean": "mean β (deg)",
    "velocity_mean": "mean $v_\\mathrm{los}$ (kpc/Gyr)",
    "distance": "mean distance (kpc)",
    "proper_motion_dec": "mean $μ_δ$ (mas/yr)",
    "proper_motion_ra": "mean $μ_α$ cos δ (mas/yr)",
}


def _quantities(histogram: Histogram) -> dict[str, Measured]:
    """Those with a value in some bin, and NaN where there is none."""
    # A simulation's own error of a fraction is far below the counting noise, which is what two draws show.
    fraction, count = histogram.fraction, max(histogram.count, 1)
    noise = np.sqrt(np.maximum(fraction.value * count, 1)) / count
    counted = Measured(fraction.value, np.maximum(fraction.error, noise))
    found = {}
    for name, (value, error) in {"fraction": counted, **histogram.statistics}.items():
        known = histogram.used & (error > 0)
        if known.any():
            found[name] = Measured(
                np.where(known, value, np.nan), np.where(known, np.maximum(error, 0), np.nan)
            )
    return found


def histograms(data: Histogram, model: Histogram) -> Figure:
    """A panel for the counts and for each statistic that both have, with residuals in standard errors.

    A grid with several bins in β has a colour for each.
    """
    if data.used.shape != model.used.shape:
        raise InputError(f"the data have {data.used.shape} bins in λ and β, and the model {model.used.shape}")
    observed, modelled = _quantities(data), _quantities(model)
    names = [name for name in _LABELS if name in observed and name in modelled]
    if not names:
        raise InputError("the data use no bin")
    rows = math.ceil(len(names) / 4)
    columns = math.ceil(len(names) / rows)
    figure = new_figure(max(3.6 * columns, 5), 3.6 * rows)
    cells = figure.add_gridspec(2 * rows, columns, height_ratios=[3, 1] * rows)
    for i, name in enumerate(names):
        row, column = divmod(i, columns)
        upper = figure.add_subplot(cells[2 * row, column], sharex=figure.axes[0] if i else None)
        lower = figure.add_subplot(cells[2 * row + 1, column], sharex=upper)
        upper.set_ylabel(_LABELS[name])
        _compare(upper, lower, data.lambda_, data.beta[0], observed[name], modelled[name])
    figure.legend(
        *figure.axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=4, frameon=False
    )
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
