"""A stripe's stars, coloured by membership."""

from typing import Any

import numpy as np
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from starstream.errors import InputError
from starstream.plot.style import COLOURS, dot_area, new_figure
from starstream.separation import Stripe, Values

_BACKGROUND = "#cfcfcf"


def wedge(stripe: Stripe, parameters: Values = None) -> Figure:
    """The stripe seen from its pole, with the Sun at the apex.

    Each star's colour mixes those of the components, in proportion to its memberships.
    """
    shares = stripe.memberships(parameters)
    if not np.isfinite(shares).all():
        raise InputError(f"the model of {stripe.file.path} has no likelihood, and so no memberships")
    colours = [_BACKGROUND, *(COLOURS[k % len(COLOURS)] for k in range(shares.shape[1] - 1))]
    mixed = np.clip(shares @ np.array([to_rgb(colour) for colour in colours]), 0, 1)
    mu, distance = stripe.coordinates()[:, 0], stripe.stars[:, 2]
    low, high = np.floor(mu.min()), np.floor(mu.max()) + 1
    middle = (low + high) / 2

    # A sector in plain axes, since Matplotlib's polar ones leave most of a figure empty.
    def place(angle: Any, radius: Any) -> tuple[Any, Any]:
        turn = np.radians(angle - middle)
        return radius * np.sin(turn), radius * np.cos(turn)

    figure = new_figure(6.4, 6)
    axes = figure.add_subplot(aspect="equal")
    order = np.argsort(-shares[:, 0])
    area = 2.5 * dot_area(len(mu))
    axes.scatter(*place(mu[order], distance[order]), area, mixed[order], linewidths=0, rasterized=True)
    rim = 1.02 * distance.max()
    arc = np.linspace(low, high, 200)
    axes.plot(*place(np.r_[low, arc, high], np.r_[0, np.full(len(arc), rim), 0]), "k", linewidth=0.6)
    for tick in MaxNLocator(7, steps=[1, 2, 5, 10]).tick_values(low, high):
        if low <= tick <= high:
            axes.plot(*place(tick, np.array([rim, 1.015 * rim])), "k", linewidth=0.6)
            axes.text(
                *place(tick, 1.05 * rim), f"{tick:g}°", ha="center", va="center", rotation=middle - tick
            )
    axes.text(0, 1.11 * rim, "μ", ha="center", va="center")
    axes.update_datalim([(0, 1.12 * rim)])
    axes.margins(0.12, 0.02)
    axes.spines[["top", "right"]].set_visible(False)
    axes.set(xlabel="offset from the line of sight (kpc)", ylabel=f"distance towards μ = {middle:g}° (kpc)")
    axes.set_title(f"Stripe {stripe.file.wedge}: {len(mu):,} stars")
    keys = [
        Line2D(
            [],
            [],
            color=colour,
            marker="o",
            linestyle="",
            label=f"{f'stream {k}' if k else 'background'}, {share:.0%}",
        )
        for k, (colour, share) in enumerate(zip(colours, shares.mean(axis=0), strict=True))
    ]
    axes.legend(handles=keys, loc="lower right", frameon=False, fontsize="small", handletextpad=0)
    return figure
