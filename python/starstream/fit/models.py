"""`starstream.fit`: the N-body search, for a Python function from parameters to a Model."""

import contextlib
import dataclasses
import inspect
import logging
import math
import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from threading import Event, Lock
from typing import Any

import numpy as np

from starstream import units
from starstream._common import AnyPath, FileGuard, checked_seed, whole_number
from starstream.batch import Loader
from starstream.errors import Error, InputError
from starstream.fit import results
from starstream.fit.evaluator import Evaluator, evaluating
from starstream.fit.folder import Folder
from starstream.fit.journal import Journal
from starstream.fit.nbody_search import LIMITS, NbodySearch
from starstream.fit.problems import SimulatedProblem
from starstream.fit.space import Parameter, parse_entry
from starstream.fit.verdict import Trial, Verdict
from starstream.fit.workers import Hardware, local_workers
from starstream.model import Model
from starstream.workunit import Workunit


class FunctionProblem(SimulatedProblem):
    """The likelihood of the Model that a function returns, which gets each parameter by its name."""

    def __init__(self, function: Callable[..., Any], bounds: Mapping[str, Any]) -> None:
        if not callable(function) or not isinstance(bounds, Mapping):
            raise InputError("a fit takes a function that returns a Model, and then a dict of bounds by name")
        self._function = function
        self._name = getattr(function, "__name__", "function")
        self.parameters: list[Parameter] = []
        self._units: dict[str, Any] = {}
        self._fixed: dict[str, Any] = {}
        for name, entry in bounds.items():
            try:
                self._add(name, entry)
            except (InputError, OverflowError) as error:
                raise InputError(f"the bounds of {name!r}: {error}") from None
        if not any(parameter.free for parameter in self.parameters):
            raise InputError("every parameter is fixed: give some bounds")
        signature = inspect.signature(function)
        self._takes_draw = "draw" in signature.parameters and "draw" not in bounds
        try:
            signature.bind(**bounds, **({"draw": 0} if self._takes_draw else {}))
        except TypeError as error:
            raise InputError(f"{self._name} must take each parameter as a keyword: {error}") from None
        # A function may use NumPy's global generator, or keep other state.
        self._one_call_at_a_time = Lock()

    def _add(self, name: str, entry: Any) -> None:
        if isinstance(entry, Mapping):
            entry = {
                key: value if key == "log" else self._number(name, value) for key, value in entry.items()
            }
        elif isinstance(entry, list | tuple) or np.ndim(entry) == 1:
            entry = [self._number(name, value) for value in entry]
        else:
            self._fixed[name] = entry
            entry = entry if isinstance(entry, str) else self._number(name, entry)
        if isinstance(parsed := parse_entry(name, entry), Parameter):
            self.parameters.append(parsed)

    def _number(self, name: str, value: Any) -> float:
        """In the unit of the parameter's first number."""
        own = getattr(value, "unit", None)
        unit = self._units.setdefault(name, own)
        if (unit is None) != (own is None) or (unit is not None and not unit.is_equivalent(own)):
            raise InputError("they must all be plain numbers, or all be quantities of one kind")
        number = units.plain_array(value if unit is None else value.to_value(unit), "a bound")
        if number.ndim:
            raise InputError(f"{value!r:.60} is not one number")
        return float(number)

    def arguments(self, point: Sequence[float]) -> dict[str, Any]:
        """The function's keywords."""
        words = {name: value for name, value in self._fixed.items() if isinstance(value, str)}
        return words | {
            p.name: self._argument(p, value) for p, value in zip(self.parameters, point, strict=True)
        }

    def _argument(self, parameter: Parameter, value: float) -> Any:
        """A fixed one keeps its type, so that a count is still an integer."""
        given, unit = self._fixed.get(parameter.name), self._units[parameter.name]
        if isinstance(given, int | np.integer) and value.is_integer():
            return given if value == given else int(value)
        return value if unit is None else value * unit

    def identity(self, files: FileGuard) -> dict[str, Any]:
        return {
            "kind": self.kind,
            "units": {name: None if unit is None else str(unit) for name, unit in self._units.items()},
            "words": {name: value for name, value in self._fixed.items() if isinstance(value, str)},
        }

    def model(self, trial: Trial) -> Model | Workunit:
        keywords = self.arguments(trial.point) | ({"draw": trial.draw} if self._takes_draw else {})
        with self._one_call_at_a_time:
            made = self._function(**keywords)
        # Neither of these is a fault of one point, so each ends the fit.
        if not isinstance(made, Model | Workunit):
            raise Error(f"{self._name} must return a Model, not {type(made).__name__}")
        if made.data is None:
            raise Error(f"the model that {self._name} returns has nothing to fit: give it data=")
        return made.with_draw(trial.draw)

    def loaders(self, files: FileGuard) -> Callable[[Trial], Loader]:
        return lambda trial: lambda engine: self.model(trial)._load(engine, files)

    def command(self, point: Sequence[float], draw: int, model: Path) -> str:
        def text(value: Any) -> str:
            return (
                f'{value.value.item()!r} * u.Unit("{value.unit}")' if units.has_unit(value) else repr(value)
            )

        keywords = self.arguments(point) | ({"draw": draw} if self._takes_draw else {})
        call = ", ".join(f"{name}={text(value)}" for name, value in keywords.items())
        return f"starstream.run({self._name}({call}).with_draw({draw}))"


@dataclass(frozen=True, eq=False, repr=False)
class FitResult:
    """The model with the best mean likelihood on fresh draws. Printing it gives the program's summary."""

    parameters: dict[str, Any]
    """The function's keywords, in the units of their bounds."""
    likelihood: float
    """The mean over the fresh draws."""
    likelihood_error: float
    """The standard error of that mean."""
    evaluations: int
    failures: dict[str, int]
    """How many evaluations failed, by cause."""
    details: dict[str, Any]
    """What `result.json` holds."""
    _make: Callable[[], Model | Workunit]

    @cached_property
    def model(self) -> Model | Workunit:
        """With the draw whose likelihood is nearest to the mean."""
        return self._make()

    def __repr__(self) -> str:
        return results.summary(self.details)


def fit(
    function: Callable[..., Model | Workunit],
    bounds: Mapping[str, Any],
    *,
    folder: AnyPath | None = None,
    backend: str = "auto",
    device: int | None = None,
    platform: int | None = None,
    workers: int | None = None,
    threads: int | None = None,
    quiet: bool = False,
    **search: Any,
) -> FitResult:
    """The package's docstring describes it."""
    problem, settings = FunctionProblem(function, bounds), _checked_search(search)
    if not isinstance(backend, str):
        raise InputError("each worker has its own engine: give backend as a name, with device and threads")
    workers = None if workers is None else whole_number(workers, "workers", 1, 1024)
    files, stop = FileGuard(pin_all=True), Event()
    team = local_workers(problem, Hardware(backend, device, platform, threads), workers, files, stop)
    with tempfile.TemporaryDirectory() if folder is None else contextlib.nullcontext(folder) as path:
        output = Folder(Path(path), problem, files, None)
        output.make()
        journal = Journal(
            output.journal, [p.name for p in problem.parameters], problem.identity(files), files
        )
        journal.forget_failures()  # the function may have been mended
        with evaluating(journal, team, stop, draw=settings.draw, quiet=quiet) as evaluate:
            _require_same_function(evaluate, output)
            result, _ = settings.run(problem, problem.parameters, evaluate, output)
    if result["mean_error"] == 0:
        logging.getLogger("starstream").warning(
            "every draw gave the same likelihood, so its error is unknown: let the function take `draw`, "
            "and seed its own random bodies with it"
        )
    best = Trial(tuple(results.values(result).values()), result["draw"])
    return FitResult(
        problem.arguments(best.point),
        result["mean_likelihood"],
        result["mean_error"],
        result["evaluations"],
        result["failure_causes"],
        result,
        lambda: problem.model(best),
    )


def _checked_search(given: dict[str, Any]) -> NbodySearch:
    if unknown := sorted(given.keys() - {field.name for field in dataclasses.fields(NbodySearch)}):
        hint = "; the data belong to the Model" if "data" in unknown else ""
        raise InputError(f"a fit has no option {unknown[0]!r}{hint}")
    checked = {name: value for name, value in given.items() if value is not None}
    for name in checked.keys() & LIMITS.keys():
        checked[name] = whole_number(checked[name], name, *LIMITS[name])
    search = NbodySearch(**checked)
    if not math.isfinite(search.tolerance):
        raise InputError(f"tolerance must be finite, not {search.tolerance}")
    return dataclasses.replace(search, seed=checked_seed(search.seed))


def _require_same_function(evaluate: Evaluator, folder: Folder) -> None:
    """No digest covers all that a function reads. But any change to its models moves a likelihood's bits."""
    recorded = {
        Trial(tuple(point), draw): verdict for point, verdict, draw in evaluate.record.journal.witnesses
    }

    def compare(trial: Trial, verdict: Verdict) -> None:
        if verdict != recorded[trial]:
            raise InputError(
                f"{folder.journal} belongs to a fit of other models or data, since the function no longer "
                "gives the likelihoods that it holds: choose another folder"
            )

    evaluate.share_out(list(recorded), compare)
