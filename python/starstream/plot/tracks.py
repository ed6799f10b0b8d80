"""A model's stars and the data, along the stream."""

from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from starstream._common import Floats
from starstream.bodies import Bodies
from starstream.catalogue import Catalogue, as_catalogue, proper_motion_axes, turn
from starstream.errors import InputError
from starstream.frames import Frame, stream_frame
from starstream.histogram import Histogram, Measured
from starstream.plot.style import COLOURS, dot_area, new_figure
from starstream.sky import Sky
from starstream.units import KM_PER_S_PER_KPC_PER_GYR

_MODEL, _DATA, _CATALOGUE = COLOURS[0], COLOURS[1], "#404040"

# By the name in a Sky: the label, and the factor to its unit.
_PANELS = {
    "phi2": ("φ₂ (deg)", 1.0),
    "distance": ("distance (kpc)", 1.0),
    "proper_motion_phi1": (r"$μ_{φ_1}$ cos φ₂ (mas/yr)", 1.0),
    "proper_motion_phi2": (r"$μ_{φ_2}$ (mas/yr)", 1.0),
    "proper_motion_ra": (r"$μ_α$ cos δ (mas/yr)", 1.0),
    "proper_motion_dec": (r"$μ_δ$ (mas/yr)", 1.0),
    "line_of_sight_velocity_gsr": (r"$v_\mathrm{los}$ (GSR, km/s)", KM_PER_S_PER_KPC_PER_GYR),
}
_PROPER_MOTIONS = {
    "stream": ("proper_motion_phi1", "proper_motion_phi2"),
    "icrs": ("proper_motion_ra", "proper_motion_dec"),
}
_STATISTICS = {
    "phi2": "beta_mean",
    "distance": "distance",
    "proper_motion_ra": "proper_motion_ra",
    "proper_motion_dec": "proper_motion_dec",
    "line_of_sight_velocity_gsr": "velocity_mean",
}


class _Stars(NamedTuple):
    phi1: Floats
    values: dict[str, Floats]
    """For each panel."""

    def within(
        self, limits: tuple[float, float], across: tuple[float, float] | None, least_share: float = 0
    ) -> "_Stars":
        """Those between the limits, with φ₁ in the turn that lies there.

        The limits in φ₂ apply only if they keep `least_share` of those stars.
        """
        phi1, phi2 = (self.phi1 - limits[0]) % 360 + limits[0], self.values["phi2"]
        shown = phi1 <= limits[1]
        on_grid = shown & (across[0] <= phi2) & (phi2 <= across[1]) if across else shown
        if on_grid.sum() >= least_share * shown.sum():
            shown = on_grid
        return _Stars(phi1[shown], {name: values[shown] for name, values in self.values.items()})


def _stars(sky: Sky) -> _Stars:
    return _Stars(sky.phi1, {name: getattr(sky, name) for name in _PANELS})


def _means(data: Histogram, frame: Frame) -> dict[str, Measured]:
    """For each panel, with NaN in each bin that is unused or has no value."""
    means = {}
    for name, statistic in _STATISTICS.items():
        value, error = data.statistics.get(statistic, (0, 0))
        means[name] = Measured(*(np.where(data.used & (error > 0), each, np.nan) for each in (value, error)))

    # A histogram's proper motions are equatorial. They are turned where the track crosses the bin's centre.
    phi2 = np.where(np.isnan(means["phi2"].value), data.beta, means["phi2"].value)
    axes = proper_motion_axes(Catalogue(phi1=data.lambda_, phi2=phi2, frame=frame), frame)
    equatorial = np.reshape([means[name] for name in _PROPER_MOTIONS["icrs"]], (2, 2, -1))
    turned = np.reshape(turn(axes, equatorial[:, 0], equatorial[:, 1]), (2, 2, *phi2.shape))
    return means | {name: Measured(*turned[:, i]) for i, name in enumerate(_PROPER_MOTIONS["stream"])}


def track(
    bodies: Bodies | None,
    data: Histogram | None = None,
    catalogue: Any = None,
    *,
    frame: Any = None,
    proper_motions: str = "stream",
) -> Figure:
    """φ₂, the distance, both proper motions and the velocity against φ₁, with the stars' density along it.

    It shows whichever are given of a model's stars, the data's means and a catalogue's stars. The frame is
    the data's, or else `frame`, or else the bodies'. With data, only the stars near their grid are shown,
    unless most of the model's lie beside it.

    The proper motions are heliocentric, and along φ₁ and φ₂, or with `proper_motions="icrs"` along α and δ.
    The velocity is along the line of sight in the Galactic standard of rest (GSR), in km/s.
    """
    if proper_motions not in _PROPER_MOTIONS:
        raise InputError(f"proper_motions must be 'stream' or 'icrs', not {proper_motions!r}")
    own = _frame(bodies, data, frame)
    layers = {}
    if catalogue is not None:
        observed = as_catalogue(catalogue, own)
        layers["catalogue", _CATALOGUE] = _stars(observed[observed.weight > 0].sky(own))
    if bodies is not None:
        layers["model", _MODEL] = _stars(bodies.stars.sky(own))
    edges = _edges(data, [stars.phi1 for stars in layers.values()])
    margin = 0.03 * (edges[-1] - edges[0]) if edges[-1] - edges[0] < 339 else 0
    limits = (edges[0] - margin, edges[-1] + margin)
    across = (min(data.grid.phi2), max(data.grid.phi2)) if data and data.grid else None
    binned = {key: stars.within(limits, across) for key, stars in layers.items()}
    # A model that misses the grid is shown where it is.
    layers = {key: stars.within(limits, across, 0.5 * (key[0] == "model")) for key, stars in layers.items()}

    figure = new_figure(10, 7.5)
    panels = list(figure.subplots(3, 2, sharex=True).flat)
    means = _means(data, own) if data else {}
    names = ("phi2", "distance", *_PROPER_MOTIONS[proper_motions], "line_of_sight_velocity_gsr")
    for axes, name in zip(panels, names, strict=False):
        label, factor = _PANELS[name]
        axes.set_ylabel(label)
        shown = [stars.values[name] * factor for stars in layers.values()]
        for ((_, colour), stars), values in zip(layers.items(), shown, strict=True):
            area = dot_area(2 * int(np.isfinite(values).sum()))
            axes.scatter(stars.phi1, values, area, colour, alpha=0.5, linewidths=0, rasterized=True)
        _frame_values(
            axes, shown, _draw_means(axes, data.lambda_, means[name], factor) if data else np.zeros(0)
        )
    _draw_density(panels[-1], binned, data, edges)
    for axes in panels[-2:]:
        axes.set(xlabel="φ₁ (deg)", xlim=limits)
    keys = [Line2D([], [], color=colour, marker=".", linestyle="", label=name) for name, colour in layers]
    if data:
        keys.append(Line2D([], [], color=_DATA, marker="o", markersize=4, linestyle="", label="binned data"))
    figure.legend(handles=keys, loc="outside upper center", ncols=3, frameon=False)
    figure.align_ylabels()
    return figure


def _frame(bodies: Bodies | None, data: Histogram | None, frame: Any) -> Frame:
    given = None if frame is None else stream_frame(frame)
    if data and data.frame and given not in (None, data.frame):
        raise InputError("the data have their own frame, and the one given is not the same")
    for each in (data.frame if data else None, given, None if bodies is None else bodies.frame):
        if each and each.stream_angles:
            return each
    raise InputError("the plot needs a stream's frame, and neither the bodies nor the data hold one")


def _edges(data: Histogram | None, phi1: list[Floats]) -> Floats:
    """Ascending edges in φ₁: the data's, or else of a stretch that holds all but the stragglers."""
    if data and data.grid:
        return np.sort(np.linspace(*data.grid.phi1, data.grid.bins[0] + 1))
    if data and len(data.lambda_) > 1:
        centres = np.sort(data.lambda_[:, 0])
        half = (centres[-1] - centres[0]) / (len(centres) - 1) / 2
        return np.linspace(centres[0] - half, centres[-1] + half, len(centres) + 1)
    angles = np.concatenate([[], *phi1])
    angles = angles[np.isfinite(angles)]
    if not len(angles):
        raise InputError("there is no star to plot")
    spans = [np.percentile(turned, [0.5, 99.5]) for turned in (angles, angles % 360)]
    low, high = spans[int(np.ptp(spans[1]) < 0.9 * np.ptp(spans[0]))]
    return np.linspace(low - 1e-3, high + 1e-3, 41)


def _draw_points(axes: Axes, along: Floats, value: Floats, error: Floats) -> None:
    axes.errorbar(
        along, value, error, fmt="o", color=_DATA, markersize=4, markeredgecolor="w", markeredgewidth=0.5
    )


def _draw_means(axes: Axes, along: Floats, means: Measured, factor: float) -> Floats:
    """Returns those drawn."""
    value, error = means
    known = np.isfinite(value)
    _draw_points(axes, along[known], value[known] * factor, error[known] * factor)
    return value[known] * factor


def _frame_values(axes: Axes, of_stars: list[Floats], means: Floats) -> None:
    """Sets limits that hold every mean, and all but the outliers among each kind of star."""
    ends = [np.nanpercentile(values, [1, 99]) for values in of_stars if np.isfinite(values).any()]
    held = np.concatenate([means, *ends])
    if not len(held):
        axes.set_yticks([])
        axes.text(0.5, 0.5, "no values", transform=axes.transAxes, ha="center", va="center")
    elif margin := 0.12 * np.ptp(held):
        axes.set_ylim(held.min() - margin, held.max() + margin)


def _draw_density(
    axes: Axes, layers: dict[tuple[str, str], _Stars], data: Histogram | None, edges: Floats
) -> None:
    """Each kind's share of its stars in the bins, for each degree."""
    width = edges[1] - edges[0]
    for (name, colour), stars in layers.items():
        counts = np.histogram(stars.phi1, edges)[0]
        if counts.any() and not (data and name == "catalogue"):
            axes.stairs(100 * counts / counts.sum() / width, edges, color=colour, linewidth=1.5)
    if data and data.fraction.value.any():
        scale = 100 / data.fraction.value.sum() / width
        known = data.used.any(axis=1)
        value, error = data.fraction.value.sum(axis=1), np.linalg.norm(data.fraction.error, axis=1)
        _draw_points(axes, data.lambda_[known, 0], scale * value[known], scale * error[known])
    axes.set_ylabel("share of the stars (% per deg)")
    axes.set_ylim(bottom=0)
