"""Reading bodies from the files of this program and of MilkyWay@home's."""

import dataclasses
import math

from starstream import _core, units
from starstream._common import AnyPath, source
from starstream.bodies import Bodies
from starstream.errors import InputError
from starstream.frames import Frame
from starstream.snapshot import is_snapshot, read_snapshot


def read_bodies(path: AnyPath, *, frame: Frame | None = None, sun_distance: float | None = None) -> Bodies:
    """Reads a body file of `-o` in any layout, a file of `manual_bodies`, or one of `write_snapshot`.

    The content decides which. Snapshots and this program's `-o` files carry the run's frame. `frame` gives
    one to other files, or takes the place of a file's own. Text files do not hold the time.

    Early releases of MilkyWay@home wrote l, b and r in place of x, y and z. Those are converted for a Sun at
    `sun_distance` kpc, or else that of `frame`, or else 8.
    """
    if sun_distance is None:
        sun_distance = (frame or Frame()).sun_distance
    sun_distance = units.length(sun_distance, "sun_distance")
    if not math.isfinite(sun_distance):
        raise InputError(f"the Sun's distance is {sun_distance}")
    if is_snapshot(path):
        bodies = read_snapshot(path)
    else:
        columns, own = _core.read_bodies(path, sun_distance)
        bodies = Bodies(**columns, frame=None if own is None else Frame(**own))
    return dataclasses.replace(bodies, frame=frame or bodies.frame, _sources=source(path, "read_bodies"))
