"""How a fit converged, and sweeps of its parameters."""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from starstream import _core
from starstream._common import AnyPath, Floats
from starstream.errors import InputError
from starstream.fit import results
from starstream.fit.journal import Reader
from starstream.fit.problems import split_name
from starstream.fit.verdict import Counted, likelihood_of, may_win
from starstream.plot.style import COLOURS, GREY, dot_area, grid, new_figure

_UNITS = {"mu": "deg", "r": "kpc", "theta": "rad", "phi": "rad", "sigma": "kpc"}
_LIKELIHOOD_UNITS = {"nbody": "minus the score", "separation": "log₁₀ per star"}


def journal_file(folder: AnyPath) -> Path:
    """The journal of a fit's folder, or a journal itself."""
    return Path(folder) / results.JOURNAL if Path(folder).is_dir() else Path(folder)


def sweep_files(paths: Sequence[AnyPath]) -> list[Path]:
    """Those of the fits' folders, and those that are given themselves."""
    return [
        file for p in map(Path, paths) for file in (sorted(p.glob("sweep-*.json")) if p.is_dir() else [p])
    ]


def _latest_likelihoods(journal: Reader) -> tuple[Floats, int]:
    """Those of the last section that has any, with -inf for one that cannot win; and its arithmetic."""
    likelihoods: list[float] = []
    section = journal.section
    for entry in journal:
        if journal.section is not section:
            likelihoods, section = [], journal.section
        likelihoods.append(likelihood_of(entry.verdict) if may_win(entry.verdict) else -math.inf)
    return np.array(likelihoods), section.arithmetic_version


def _arithmetic_remark(version: int | None) -> str:
    return "" if version == _core.ARITHMETIC_VERSION else f"arithmetic version {version}"


def convergence(folder: AnyPath) -> Figure:
    """Each evaluation's distance from the best, and the best so far. The fit may still be running."""
    path = journal_file(folder)
    with path.open("rb") as file:
        journal = Reader(file)
        likelihoods, version = _latest_likelihoods(journal)
    failures = int(np.isinf(likelihoods).sum())
    if failures == len(likelihoods):
        raise InputError(f"{path} holds no likelihood yet")
    kind = journal.problem["kind"]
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
        label=f"evaluations ({failures:,} more failed or were mostly empty)" if failures else "evaluations",
    )
    axes.set_yscale("symlog", linthresh=1 if kind == "nbody" else 1e-7, linscale=0.5)
    axes.set_ylim(bottom=-0.2 if kind == "nbody" else -2e-8)
    axes.set(xlabel="evaluation", ylabel=f"best − likelihood ({_LIKELIHOOD_UNITS[kind]})")
    title = f"Best {'single draw' if kind == 'nbody' else 'likelihood'} {likelihoods.max():.10g}"
    axes.set_title(", ".join(filter(None, [title, _arithmetic_remark(version)])))
    figure.legend(loc="outside lower center", ncols=2, frameon=False)
    return figure


def sweeps(paths: Sequence[AnyPath]) -> Figure:
    """A panel for each sweep's file, and for each sweep in a fit's folder."""
    files = sweep_files(paths)
    if not files:
        raise InputError(
            f"there is no sweep in {', '.join(map(str, paths))}: starstream-fit --sweep makes one"
        )
    figure, panels = grid(len(files), 4.4, 3.4)
    for axes, file in zip(panels, files, strict=True):
        sweep = results.read(file, "sweep")
        name, error = sweep["parameter"], sweep["uncertainty"]
        unit = _UNITS.get(split_name(name)[0]) if sweep["kind"] == "separation" else None
        values, likelihoods = np.array(sweep["values"]), np.array(sweep["likelihoods"], float)
        axes.plot(values, likelihoods, ".-", color=COLOURS[0])
        if "empty_entries" in sweep:
            counts = zip(likelihoods, sweep["empty_entries"], strict=True)
            empty = [Counted(x, sweep["measured_entries"], count or 0).mostly_empty for x, count in counts]
            if any(empty):
                axes.plot(values[empty], likelihoods[empty], "x", color=COLOURS[1], label="mostly empty")
                axes.legend(frameon=False)
        axes.set_title(_arithmetic_remark(sweep.get("arithmetic_version")))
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
