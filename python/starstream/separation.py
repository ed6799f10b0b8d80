"""Scoring models of the halo and its streams against one stripe's stars."""

import math
import os
from collections.abc import Mapping
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from starstream import _core
from starstream._common import (
    AnyPath,
    FileGuard,
    Floats,
    Sources,
    checked_seed,
    protecting,
    source,
    write_text,
)
from starstream.engine import Engine, as_engine
from starstream.errors import InputError

Values: TypeAlias = ArrayLike | Mapping[str, float] | None
"""A whole set in the order of `names`; or some values by name, the rest being the file's; or the file's."""

_PARAMETERS = "the parameter file"
_STARS = "the star file"


class ParameterFile:
    """A Lua or text parameter file: a stripe's geometry, and a model's set of numbers."""

    path: str
    wedge: int
    names: tuple[str, ...]
    """In the server's order. Usually "f", "q", then "epsilon1", "mu1", "r1", "theta1", "phi1", "sigma1"..."""
    values: Floats
    """The file's own set."""
    bounds: list[tuple[float, float]] | None
    """A text file's search bounds, in the form that SciPy takes. Lua has none."""

    def __init__(self, path: AnyPath, *, files: FileGuard | None = None) -> None:
        """`files` is the guard of a larger job, such as a fit, through which to read."""
        text = (files or FileGuard()).read(path, _PARAMETERS, _core.MAX_PARAMETER_FILE_BYTES)
        self.__setstate__((os.fspath(path), text, source(path, _PARAMETERS)))

    def __getstate__(self) -> tuple[str, bytes, Sources]:
        return self.path, self._text, self._sources

    def __setstate__(self, state: tuple[str, bytes, Sources]) -> None:
        self.path, self._text, self._sources = state
        self._native = _core.parse_parameters(self._text, self.path)
        rows = self._native.describe_set()
        self.wedge = self._native.wedge()
        self.names = tuple(f"{name}{stream or ''}" for name, stream, _, _ in rows)
        self.values = np.array([value for _, _, value, _ in rows])
        self.values.flags.writeable = False
        self.bounds = [bounds for *_, bounds in rows if bounds is not None] or None

    def write(self, path: AnyPath, parameters: Values = None) -> None:
        """Writes a Lua parameter file with these values, which reads back to the same bits.

        It refuses to replace this file itself, or the star file of a Stripe that uses it.
        """
        protecting(self._sources).add_output(path, "ParameterFile.write")
        write_text(path, self._native.to_lua(self._set(parameters)))

    def mock(
        self, count: int, parameters: Values = None, *, seed: int, modfit: bool = False, newbg: bool = False
    ) -> tuple[Floats, NDArray[np.int32]]:
        """Draws stars from the model: their rows (l, b, r), and their components, 0 being the background."""
        if count < 1:
            raise InputError(f"a mock catalogue needs at least one star, not {count}")
        options = _core.Options(modfit, newbg, False)
        return self._native.draw_mock(self._set(parameters), options, count, checked_seed(seed))

    def _set(self, parameters: Values) -> list[float]:
        if isinstance(parameters, Mapping):
            if unknown := set(parameters) - set(self.names):
                raise InputError(f"{self.path} has no {min(unknown)!r}; it has {', '.join(self.names)}")
            parameters = [parameters.get(*pair) for pair in zip(self.names, self.values, strict=True)]
        values = np.asarray(self.values if parameters is None else parameters, dtype=np.float64)
        if values.shape != self.values.shape:
            raise InputError(f"a set of {self.path} holds {len(self.names)} numbers, not {values.shape}")
        return list(values.tolist())


class Evaluation(NamedTuple):
    """The separation result tags. A list of components has the background first, then the streams."""

    likelihood: float
    """The mean log₁₀ likelihood of a star, or NO_LIKELIHOOD."""
    component_likelihoods: Floats
    integrals: Floats
    hidden_streams: tuple[int, ...]
    """The streams, from 1, that lie so far inside a cut that the likelihood is mostly rounding error."""

    @property
    def problem(self) -> str | None:
        """Why a fit must reject the model, if it must."""
        if self.hidden_streams:
            return f"stream {self.hidden_streams[0]} is hidden in a cut"
        if self.likelihood == _core.NO_LIKELIHOOD:
            return "no likelihood: a stream misses the stripe, or a star has no density"
        return None


class Stripe:
    """A stripe that is loaded once and evaluated often. It can be pickled, for a pool of processes.

    `stars` is a star file or rows of (l, b, r). `modfit`, `newbg` and `integral` are the program's
    flags, and `backend` is "auto", "cpu", "cuda", "opencl" or an Engine. It keeps each density's sums
    until that density changes, so a step in one stream costs only that stream. It raises InputError
    if the stars are not those of the stripe.
    """

    file: ParameterFile
    stars: Floats
    """N × 3: Galactic l and b in degrees, and the distance in kpc that the magnitude implies."""

    def __init__(
        self,
        parameters: ParameterFile | AnyPath,
        stars: AnyPath | ArrayLike,
        *,
        modfit: bool = False,
        newbg: bool = False,
        integral: str = "fast",
        backend: str | Engine = "auto",
        files: FileGuard | None = None,
    ) -> None:
        if integral not in ("fast", "direct"):
            raise InputError(f"the integral is fast or direct, not {integral!r}")
        file = parameters if isinstance(parameters, ParameterFile) else ParameterFile(parameters, files=files)
        name: AnyPath = "the array of stars"
        if isinstance(stars, str | os.PathLike):
            name, rows = stars, read_stars(stars, files=files)
            file._sources = tuple(dict.fromkeys(file._sources + source(stars, _STARS)))
        else:
            rows = np.array(stars, np.float64, order="C")
        if rows.shape[1:] != (3,):
            raise InputError(f"stars are rows of l, b and r, not an array of the shape {rows.shape}")
        file._native.check_stars(rows, name)
        self.__setstate__((file, rows, (modfit, newbg, integral == "direct"), as_engine(backend)))

    def __getstate__(self) -> tuple[Any, ...]:
        return self.file, self.stars, self._options, self._engine

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.file, self.stars, self._options, self._engine = state
        self.stars.flags.writeable = False
        options = _core.Options(*self._options)
        self._native = _core.Stripe(self._engine._native, self.file._native, self.stars, options)

    @property
    def device(self) -> str:
        """Where it is running."""
        return self._native.device()

    def evaluate(self, parameters: Values = None) -> Evaluation:
        """The program's result, bit for bit. Raises InputError for a refused value, such as σ = 0."""
        likelihood, components, integrals, hidden = self._native.evaluate(self.file._set(parameters))
        return Evaluation(likelihood, components, integrals, tuple(stream + 1 for stream in hidden))

    def log_likelihood(self, parameters: Values = None) -> float:
        """The natural logarithm of the likelihood of all stars, as SciPy and emcee expect it.

        That is N ln 10 times `evaluate().likelihood`. It is -inf for a model that is refused, has
        no likelihood, or hides a stream in a cut.
        """
        values = self.file._set(parameters)
        try:
            evaluation = self.evaluate(values)
        except InputError:
            return -math.inf
        return -math.inf if evaluation.problem else evaluation.likelihood * nats_per_unit(len(self.stars))

    def memberships(self, parameters: Values = None) -> Floats:
        """N × (1 + streams): the probability that each star belongs to the background and to each stream."""
        return self._native.memberships(self.file._set(parameters))

    def coordinates(self) -> Floats:
        """N × 3: each star's μ along the stripe and ν across it, in degrees, and its g magnitude."""
        return self.file._native.stripe_coordinates(self.stars)


def nats_per_unit(stars: int) -> float:
    """The factor from the mean log₁₀ likelihood of a star to the natural logarithm for all."""
    return stars * math.log(10)


def read_stars(path: AnyPath, *, files: FileGuard | None = None) -> Floats:
    """The rows (l, b, r) of a star file."""
    return _core.parse_stars((files or FileGuard()).read(path, _STARS, _core.MAX_STAR_FILE_BYTES), path)
