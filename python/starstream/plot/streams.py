"""Bodies on the sky and in the Galaxy."""

from collections.abc import Sequence

import numpy as np
from matplotlib.animation import FuncAnimation
from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from starstream._common import Floats
from starstream.bodies import Bodies, Frame
from starstream.errors import InputError
from starstream.plot.style import COLOURS, GREY, dot_area, new_figure

_STAR, _SUN = COLOURS[0], COLOURS[4]


def _sun_distance(bodies: Bodies, given: float | None) -> float:
    if given is not None:
        return given
    if bodies.frame is None:
        raise InputError("these bodies do not say where the run's Sun was: give sun_distance")
    return bodies.frame.sun_distance


def _reach(bodies: Bodies, sun_distance: float) -> float:
    """The half-width in kpc that holds the Sun and all but the stragglers."""
    shown = bodies.stars if len(bodies.stars) else bodies
    extent = abs(shown.position).max(axis=1)
    extent = extent[np.isfinite(extent)]
    return 1.15 * max(float(np.percentile(extent, 98)) if len(extent) else 0, sun_distance, 1)


class _Views:
    """The sky above, and the Galaxy face-on and edge-on below."""

    def __init__(self, bodies: Bodies, reach: float, sun_distance: float) -> None:
        self._frame = Frame(sun_distance)  # nothing else of it moves l or b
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
            marks += panel.plot(-sun_distance, 0, "*", color=_SUN, label="Sun")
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
        sky = bodies.sky(self._frame)
        places: list[Floats] = [np.c_[sky.l, sky.b], bodies.position[:, [0, 1]], bodies.position[:, [0, 2]]]
        for (dark, stars), place in zip(self._dots, places, strict=True):
            dark.set_offsets(place[bodies.dark])
            stars.set_offsets(place[~bodies.dark])
        self._title.set_text(label if bodies.time is None else f"t = {bodies.time:.2f} Gyr")
        return []


def stream(bodies: Bodies, *, reach: float | None = None, sun_distance: float | None = None) -> Figure:
    """The bodies on the sky and in the Galaxy, out to `reach` kpc or else to most of the stars.

    Bodies without a frame need `sun_distance`, in kpc.
    """
    sun = _sun_distance(bodies, sun_distance)
    views = _Views(bodies, reach or _reach(bodies, sun), sun)
    views.show(bodies)
    return views.figure


def animation(
    snapshots: Sequence[Bodies],
    *,
    reach: float | None = None,
    fps: float = 10,
    sun_distance: float | None = None,
) -> FuncAnimation:
    """The picture of `stream` for each snapshot in turn, on fixed axes."""
    if not snapshots:
        raise InputError("an animation needs at least one snapshot")
    sun, *others = sorted({_sun_distance(bodies, sun_distance) for bodies in snapshots})
    if others:
        raise InputError(f"the snapshots have the Sun at both {sun} and {others[0]} kpc: give one distance")
    views = _Views(snapshots[0], reach or max(_reach(bodies, sun) for bodies in snapshots), sun)

    def draw(index: int) -> list[Artist]:
        return views.show(snapshots[index], f"snapshot {index + 1} of {len(snapshots)}")

    draw(0)
    views.figure.draw_without_rendering()
    views.figure.set_layout_engine("none")  # or the panels would shiver from frame to frame
    return FuncAnimation(views.figure, draw, frames=len(snapshots), interval=1000 / fps)
