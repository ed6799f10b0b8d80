"""The progenitor's mass at the start, in all and inside 300 pc, as functions of the parameters.

Only a model's bodies tell how its parameters make a mass. So some models are set up, though not run, and a
smooth function through their masses averages out the luck of their draws.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from starstream import _core
from starstream._common import Floats
from starstream._loaded import Loaded
from starstream.batch import Loader
from starstream.errors import Error
from starstream.fit.posterior.learner import Processes
from starstream.fit.posterior.progress import Progress
from starstream.fit.posterior.rounds import Box
from starstream.fit.problems import _failure
from starstream.fit.verdict import Trial

NAMES = ("total_mass", "mass_within_300pc")
MODELS = 96
_RADIUS = 0.3


class LogMass:
    """The logarithm of a mass in solar masses, as a function of places."""

    def __init__(self, places: Floats, masses: Floats) -> None:
        self._origin, self._span = places.min(axis=0), np.maximum(np.ptp(places, axis=0), 1e-12)
        logarithms = np.log(np.maximum(masses, masses[masses > 0].min() / 2))
        self._mean, self._deviation = logarithms.mean(), logarithms.std()
        targets = ((logarithms - self._mean) / self._deviation)[:, None]
        self._process = Processes((places - self._origin) / self._span, targets, [0])
        noise = self._deviation * np.std(targets - self._process.left_out)
        self.error = float(noise * np.sqrt((places.shape[1] + 1) / len(places)))
        # The mean of a noisy mass's logarithm is below the logarithm of its mean.
        self._mean += np.log(np.mean(masses / np.exp(self(places))))

    def __call__(self, places: Floats) -> Floats:
        smooth = self._process((places - self._origin) / self._span)[:, 0]
        return np.asarray(self._mean + self._deviation * smooth)


class Scales:
    def __init__(self, loader_of: Callable[[Trial], Loader], cores: int, progress: Progress) -> None:
        self._loader_of, self._cores, self._progress = loader_of, cores, progress

    def weigh(self, box: Box, places: Floats) -> dict[str, LogMass | float]:
        """From the models of the first places. A mass that is the same in all of them is a number."""
        trials = [box.trial(place, row + 1) for row, place in enumerate(places[:MODELS])]
        pool = ThreadPoolExecutor(self._cores)
        try:
            weighed = self._progress.bar(pool.map(self._masses, trials), "Weighing", len(trials), "model")
            found = {row: masses for row, masses in enumerate(weighed) if masses}
        finally:
            pool.shutdown(cancel_futures=True)
        if len(found) < 3:
            return {}
        return {
            name: LogMass(places[list(found)], each) if np.ptp(each) > 1e-9 * each.max() else float(each[0])
            for name, each in zip(NAMES, np.array(list(found.values())).T, strict=True)
        }

    def _masses(self, trial: Trial) -> tuple[float, float] | None:
        try:
            return masses_of(self._loader_of(trial)(None))
        except Error as error:
            _failure(error)  # which raises all but a fault of the point
            return None


def varying(masses: dict[str, LogMass | float]) -> dict[str, LogMass]:
    return {name: mass for name, mass in masses.items() if isinstance(mass, LogMass)}


def masses_of(model: Loaded) -> tuple[float, float]:
    """Of its first system, in solar masses. The stars mark the centre, since a halo can be diffuse."""
    bodies = model.bodies(_core.initial_bodies(model.native), 0.0)[model.rows[0]]
    centre = np.median((bodies if bodies.dark.all() else bodies.stars).position, axis=0)
    masses = bodies.mass * _core.SOLAR_MASSES_PER_UNIT
    return masses.sum(), masses[np.linalg.norm(bodies.position - centre, axis=1) < _RADIUS].sum()
