"""A posterior's corner plot, and its histograms beside the data."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from scipy.ndimage import gaussian_filter

from starstream._common import Floats
from starstream.fit.posterior.calibration import LEVELS, interval
from starstream.fit.posterior.entries import COUNTS, MOMENTUM
from starstream.fit.posterior.findings import Findings, Sampled
from starstream.plot.histograms import LABELS
from starstream.plot.style import COLOURS, grid

_BINS = 30
_WARNING = "#c00000"
_TERMS = LABELS | {COUNTS: "stars, of the data's mass", MOMENTUM: "angular momentum (kpc²/Gyr)"}


def corner(samples: dict[str, Floats], estimates: dict[str, dict[str, Any]]) -> Figure:
    """Each quantity that varies, alone and in pairs. Only a sound interval is marked."""
    names = [name for name, values in samples.items() if np.ptp(values) > 0]
    side = max(1.7 * len(names), 4)
    figure = Figure(figsize=(side + 1, side + 1))  # a constrained layout of so many panels takes seconds
    margin = 0.9 / (side + 1)
    cells = figure.add_gridspec(
        len(names), len(names), left=margin, bottom=margin, right=1 - margin / 4, top=1 - margin / 2,
        hspace=0.08, wspace=0.08,
    )  # fmt: skip
    shown, labels = [], []
    for name in names:
        values = samples[name]
        is_wide = values.min() > 0 and (values.max() > 10 * values.min() or "unit" in estimates[name])
        shown.append(np.log10(values) if is_wide else values)
        labels.append("log₁₀ " * int(is_wide) + name + " (M☉)" * ("unit" in estimates[name]))
    for row, column in zip(*np.tril_indices(len(names)), strict=True):
        axes = figure.add_subplot(cells[int(row), int(column)])
        axes.xaxis.set_major_locator(MaxNLocator(3))
        axes.yaxis.set_major_locator(MaxNLocator(3))
        if row == column:
            _marginal(axes, shown[row], estimates[names[row]])
        else:
            _contours(axes, shown[column], shown[row])
        at_bottom, at_left = bool(row == len(names) - 1), bool(column == 0 and row > 0)
        axes.set_xlim(shown[column].min(), shown[column].max())
        axes.tick_params(labelbottom=at_bottom, labelleft=at_left, labelsize=8)
        axes.set_xlabel(labels[column] * at_bottom, fontsize=8)
        axes.set_ylabel(labels[row] * at_left, fontsize=8)
    return figure


def _marginal(axes: Axes, values: Floats, estimate: dict[str, Any]) -> None:
    axes.stairs(*np.histogram(values, _BINS), color=COLOURS[0])
    axes.set_yticks([])
    if estimate["sound"]:
        axes.axvspan(*interval(values, LEVELS[0]), color=COLOURS[0], alpha=0.2, linewidth=0)
        axes.axvline(float(np.median(values)), color=COLOURS[0], linewidth=0.8)
    else:
        axes.set_title(f"not sound:\n{estimate['note']}", color=_WARNING, fontsize=7, loc="left", pad=2)


def _contours(axes: Axes, x: Floats, y: Floats) -> None:
    """Of the densest 68% and 95%."""
    counts, across, up = np.histogram2d(x, y, _BINS)
    density = gaussian_filter(counts, 0.8)
    falling = np.sort(density.ravel())[::-1]
    levels = falling[np.searchsorted(falling.cumsum() / falling.sum(), LEVELS)]
    centres = [np.linspace(edges[0], edges[-1], _BINS) for edges in (across, up)]
    for level in levels:
        axes.contourf(*centres, density.T, [level, 2 * falling[0]], colors=[COLOURS[0]], alpha=0.35)


def histograms(findings: Findings, sampled: Sampled) -> Figure:
    """The data with their errors, and the 68% and 95% ranges of the posterior's emulated runs."""
    entries, data = sampled.entries, findings.data
    terms = list(dict.fromkeys(entries.terms.tolist()))
    figure, panels = grid(len(terms), 4.2, 3.4)
    by_row = data.used.shape[1] > 1
    for term, axes in zip(terms, panels, strict=True):
        own = entries.terms == term
        bins = entries.bins[own]
        along = bins if term == MOMENTUM or by_row else data.lambda_.ravel()[bins]
        for level, alpha in zip(LEVELS, (0.7, 0.3), strict=True):
            low, high = interval(sampled.predictions[:, own], level)
            axes.vlines(
                along, low, high, COLOURS[0], alpha=alpha, linewidth=6, label=f"posterior, {level:.0%}"
            )
        axes.errorbar(along, entries.values[own], entries.errors[own], fmt="k.", linewidth=0.8, label="data")
        axes.set(ylabel=_TERMS[term], xlabel="row of the histogram" if by_row else "λ (deg)")
        if term == MOMENTUM:
            axes.set_xticks(range(3), list("xyz"))
            axes.set_xlabel("")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=3, frameon=False)
    if kinds := [problem.kind for problem in findings.problems if problem.parameter is None]:
        figure.suptitle(f"not sound: {', '.join(dict.fromkeys(kinds))}", color=_WARNING)
    return figure
