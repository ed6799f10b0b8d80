"""Bodies on the sky and in the Galaxy."""

from collections.abc import Sequence

import numpy as np
from matplotlib.animation import FuncAnimation
from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from starstream._common import Floats
from starstream.bodies import Bodies
from starstream.errors import InputError
from starstream.plot.style import COLOURS, GREY, dot_area, new_figure

_STAR, _SUN = COLOURS[0], COLOURS[4]


def _reach(bodies: Bodies) -> float:
    """The half-width in kpc that holds the Sun and all but the stragglers."""
    shown = bodies.stars if len(bodies.stars) else bodies
    extent = abs(shown.position).max(axis=1)
    extent = extent[np.isfinite(extent)]
    return 1.15 * max(float(np.percentile(extent, 98)) if len(extent) else 0, bodies.frame.sun_distance, 1)


class _Views:
    """The sky above, and the Galaxy face-on and edge-on below."""

    def __init__(self, bodies: Bodies, reach: float) -> None:
        self.figure = new_figure(7, 6.6)
        panels = self.figure.subplot_mosaic([["sky", "sky"], ["y", "z"]])
        sky = panels["sky"]
        sky.set(xlim=(360, 0), ylim=(-90, 90), xticks=range(0, 361, 60), yticks=range(-90, 91, 30))
        sky.set(xlabel="Galactic longitude l (deg)", ylabel="Galactic latitude b (deg)")
        sky.axhline(0, color=GREY, linewidth=0.5)
        for name in "yz":
            panel = panels[name]
            panel.set(xlim=(-reach, reach), ylim=(-reach, reach), aspect="equal")
            panel.set(xlabel="x (kpc)", ylabel=f"{name} (kpc)")
            marks = panel.plot(0, 0, "k+", label="Galactic centre")
            marks += panel.plot(-bodies.frame.sun_distance, 0, "*", color=_SUN, label="Sun")
        kinds = [(GREY, "dark matter")] * bool(bodies.dark.any()) + [(_STAR, "stars")]
        keys = [
            Line2D([], [], color=colour, marker=".", linestyle="", label=label) for colour, label in kinds
        ]
        self.figure.legend(handles=keys + marks, loc="outside lower center", ncols=4, frameon=False)
        self._title = sky.set_title(" ")
        self._dots = [
            [
                p.scatter([], [], dot_area(len(bodies)), c, linewidths=0, rasterized=True)
                for c in (GREY, _STAR)
            ]
            for p in (sky, panels["y"], panels["z"])
        ]

    def show(self, bodies: Bodies, label: str = "") -> list[Artist]:
        sky = bodies.sky()
        places: list[Floats] = [np.c_[sky.l, sky.b], bodies.position[:, [0, 1]], bodies.position[:, [0, 2]]]
        for (dark, stars), place in zip(self._dots, places, strict=True):
            dark.set_offsets(place[bodies.dark])
            stars.set_offsets(place[~bodies.dark])
        self._title.set_text(label if bodies.time is None else f"t = {bodies.time:.2f} Gyr")
        return []


def stream(bodies: Bodies, *, reach: float | None = None) -> Figure:
    """The bodies on the sky and in the Galaxy, out to `reach` kpc or else to most of the stars."""
    views = _Views(bodies, reach or _reach(bodies))
    views.show(bodies)
    return views.figure


def animation(snapshots: Sequence[Bodies], *, reach: float | None = None, fps: float = 10) -> FuncAnimation:
    """The picture of `stream` for each snapshot in turn, on fixed axes."""
    if not snapshots:
        raise InputError("an animation needs at least one snapshot")
    views = _Views(snapshots[0], reach or max(map(_reach, snapshots)))

    def draw(index: int) -> list[Artist]:
        return views.show(snapshots[index], f"snapshot {index + 1} of {len(snapshots)}")

    draw(0)
    views.figure.draw_without_rendering()
    views.figure.set_layout_engine("none")  # or the panels would shiver from frame to frame
    return FuncAnimation(views.figure, draw, frames=len(snapshots), interval=1000 / fps)
