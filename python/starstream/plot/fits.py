"""How a fit converged, and sweeps of its parameters."""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from starstream._common import AnyPath
from starstream.errors import InputError
from starstream.fit import results
from starstream.fit.journal import Reader
from starstream.fit.problems import split_name
from starstream.plot.style import COLOURS, GREY, dot_area, grid, new_figure

_UNITS = {"mu": "deg", "r": "kpc", "theta": "rad", "phi": "rad", "sigma": "kpc"}
_LIKELIHOOD_UNITS = {"nbody": "minus the score", "separation": "log₁₀ per star"}


def convergence(folder: AnyPath) -> Figure:
    """Each evaluation's distance from the best, and the best so far. The fit may still be running."""
    path = Path(folder) / results.JOURNAL if Path(folder).is_dir() else Path(folder)
    with path.open("rb") as file:
        journal = Reader(file)
        likelihoods = np.array([-math.inf if isinstance(verdict, str) else verdict for _, verdict in journal])
    failures = int(np.isinf(likelihoods).sum())
    if failures == len(likelihoods):
        raise InputError(f"{path} holds no likelihood yet")
    kind = journal.header["problem"]["kind"]
    gap = likelihoods.max() - likelihoods
    number = np.arange(1, len(gap) + 1)

    figure = new_figure(6.4, 4)
    axes = figure.add_subplot()
    axes.scatter(number, gap, dot_area(len(gap)), GREY, linewidths=0, rasterized=True)
    axes.step(number, np.minimum.accumulate(gap), where="post", color=COLOURS[0], label="best so far")
    axes.plot(
        [],
        [],
        ".",
        color=GREY,
        label=f"evaluations ({failures:,} more failed)" if failures else "evaluations",
    )
    axes.set_yscale("symlog", linthresh=1 if kind == "nbody" else 1e-7, linscale=0.5)
    axes.set_ylim(bottom=-0.2 if kind == "nbody" else -2e-8)
    axes.set(xlabel="evaluation", ylabel=f"best − likelihood ({_LIKELIHOOD_UNITS[kind]})")
    axes.set_title(f"Best likelihood {likelihoods.max():.10g}")
    figure.legend(loc="outside lower center", ncols=2, frameon=False)
    return figure


def sweeps(paths: Sequence[AnyPath]) -> Figure:
    """A panel for each sweep's file, and for each sweep in a fit's folder."""
    files = [
        file for p in map(Path, paths) for file in (sorted(p.glob("sweep-*.json")) if p.is_dir() else [p])
    ]
    if not files:
        raise InputError(
            f"there is no sweep in {', '.join(map(str, paths))}: starstream-fit --sweep makes one"
        )
    figure, panels = grid(len(files), 4.4, 3.4)
    for axes, file in zip(panels, files, strict=True):
        sweep = results.read(file, "sweep")
        name, error = sweep["parameter"], sweep["uncertainty"]
        unit = _UNITS.get(split_name(name)[0]) if sweep["kind"] == "separation" else None
        axes.plot(sweep["values"], np.array(sweep["likelihoods"], float), ".-", color=COLOURS[0])
        centre = sweep["centre"][name]
        axes.axvline(centre, color=GREY, linewidth=0.8)
        if error:
            axes.axvspan(centre - error, centre + error, color=GREY, alpha=0.25, linewidth=0)
        axes.ticklabel_format(useOffset=False)
        axes.locator_params("x", nbins=5)
        axes.set(
            xlabel=f"{name} ({unit})" if unit else name,
            ylabel=f"likelihood ({_LIKELIHOOD_UNITS[sweep['kind']]})",
        )
    return figure
