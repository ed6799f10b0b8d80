"""Bodies on the sky and in the Galaxy."""

import dataclasses
import logging
from collections.abc import Sequence

import numpy as np
from matplotlib.animation import FuncAnimation
from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from starstream._common import Floats
from starstream.bodies import Bodies
from starstream.errors import InputError
from starstream.frames import Frame
from starstream.plot.style import COLOURS, GREY, dot_area, new_figure

_STAR, _SUN = COLOURS[0], COLOURS[4]


def _sun(bodies: Bodies, distance: float | None) -> Frame | None:
    """As much of a frame as moves l and b."""
    if bodies.frame is None:
        return None if distance is None else Frame(distance)
    own = bodies.frame
    sun = Frame(own.sun_distance, sun_height=own.sun_height, galactic_centre=own.galactic_centre)
    return sun if distance is None else dataclasses.replace(sun, sun_distance=distance)


def _reach(bodies: Bodies, sun: Frame | None) -> float:
    """The half-width in kpc that holds the Sun and all but the stragglers."""
    shown = bodies.stars if len(bodies.stars) else bodies
    extent = abs(shown.position).max(axis=1)
    extent = extent[np.isfinite(extent)]
    return 1.15 * max(
        float(np.percentile(extent, 98)) if len(extent) else 0, sun.sun_distance if sun else 0, 1
    )


class _Views:
    """The Galaxy face-on and edge-on, and above them the sky if the Sun is known."""

    def __init__(self, bodies: Bodies, reach: float, sun: Frame | None) -> None:
        self._sun = sun
        self.figure = new_figure(7, 6.6 if sun else 3.9)
        panels = self.figure.subplot_mosaic([["sky", "sky"], ["y", "z"]] if sun else [["y", "z"]])
        if sun:
            sky = panels["sky"]
            sky.set(xlim=(360, 0), ylim=(-90, 90), xticks=range(0, 361, 60), yticks=range(-90, 91, 30))
            sky.set(xlabel="Galactic longitude l (deg)", ylabel="Galactic latitude b (deg)")
            sky.axhline(0, color=GREY, linewidth=0.5)
        else:
            logging.getLogger("starstream").warning(
                "the bodies do not say where the Sun is; to see the sky too, give the workunit's sunGCDist "
                "(8 if it sets none) as --sun-distance, or as sun_distance in Python"
            )
        for name in "yz":
            panel = panels[name]
            panel.set(xlim=(-reach, reach), ylim=(-reach, reach), aspect="equal")
            panel.set(xlabel="x (kpc)", ylabel=f"{name} (kpc)")
            marks = panel.plot(0, 0, "k+", label="Galactic centre")
            if sun:
                marks += panel.plot(*sun.sun_position[[0, "xyz".index(name)]], "*", color=_SUN, label="Sun")
        kinds = [(GREY, "dark matter")] * bool(bodies.dark.any()) + [(_STAR, "stars")]
        keys = [
            Line2D([], [], color=colour, marker=".", linestyle="", label=label) for colour, label in kinds
        ]
        self.figure.legend(handles=keys + marks, loc="outside lower center", ncols=4, frameon=False)
        self._title = self.figure.suptitle(" ")
        self._dots = [
            [
                p.scatter([], [], dot_area(len(bodies)), c, linewidths=0, rasterized=True)
                for c in (GREY, _STAR)
            ]
            for p in panels.values()
        ]

    def show(self, bodies: Bodies, label: str = "") -> list[Artist]:
        places: list[Floats] = [bodies.position[:, [0, 1]], bodies.position[:, [0, 2]]]
        if self._sun:
            sky = bodies.sky(self._sun)
            places.insert(0, np.c_[sky.l, sky.b])
        for (dark, stars), place in zip(self._dots, places, strict=True):
            dark.set_offsets(place[bodies.dark])
            stars.set_offsets(place[~bodies.dark])
        self._title.set_text(label if bodies.time is None else f"t = {bodies.time:.2f} Gyr")
        return []


def stream(bodies: Bodies, *, reach: float | None = None, sun_distance: float | None = None) -> Figure:
    """The bodies on the sky and in the Galaxy, out to `reach` kpc or else to most of the stars.

    Bodies without a frame have a sky only if `sun_distance` is given, in kpc.
    """
    sun = _sun(bodies, sun_distance)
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
    suns = [_sun(bodies, sun_distance) for bodies in snapshots]
    distances = sorted({each.sun_distance for each in suns if each})
    if len(distances) > 1:
        raise InputError(
            f"the snapshots have the Sun at both {distances[0]} and {distances[1]} kpc: give one distance"
        )
    sun = next(filter(None, suns), None)
    views = _Views(snapshots[0], reach or max(_reach(bodies, sun) for bodies in snapshots), sun)

    def draw(index: int) -> list[Artist]:
        return views.show(snapshots[index], f"snapshot {index + 1} of {len(snapshots)}")

    draw(0)
    views.figure.draw_without_rendering()
    views.figure.set_layout_engine("none")  # or the panels would shiver from frame to frame
    return FuncAnimation(views.figure, draw, frames=len(snapshots), interval=1000 / fps)
