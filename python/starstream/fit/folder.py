"""A fit's output folder, in which no file replaces an input and no result is lost."""

import itertools
import logging
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from starstream import _core
from starstream._common import FileGuard
from starstream.errors import OutputError
from starstream.fit import results
from starstream.fit.inputs import first_changed, script_inputs
from starstream.fit.problems import Problem, SeparationProblem
from starstream.fit.space import Parameter


class Folder:
    """Declares the outputs of a fit, or of a sweep of the parameter `swept`, and makes no file yet."""

    def __init__(self, path: Path, problem: Problem, files: FileGuard, swept: str | None) -> None:
        self.path = path
        self.journal = path / results.JOURNAL
        self.result = path / results.RESULT
        self.model = path / problem.model_file
        self.sweep = path / f"sweep-{swept}.json"
        self._problem = problem
        self._files = files
        for output in (self.journal, *([self.sweep] if swept else [self.result, self.model])):
            files.reserve(output, f"the fit's {output.name}")

    def make(self) -> None:
        try:
            self.path.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise OutputError(f"the output folder {self.path} cannot be made: {error.strerror}") from None

    def earlier_result(self) -> dict[str, Any] | None:
        """The result that is there, whichever fit left it."""
        return results.read(self.result, "result") if self.result.exists() else None

    def rival(self, parameters: Sequence[Parameter]) -> dict[str, Any] | None:
        """The earlier result, if this fit could have found it and would give it the same likelihood."""
        earlier = self.earlier_result()
        if (
            earlier is None
            or earlier.get("arithmetic_version") != _core.ARITHMETIC_VERSION
            or earlier.get("problem") != self._problem.identity(self._files)
            or first_changed(self._files, earlier.get("inputs", {})) is not None
        ):
            return None
        values = results.values(earlier)
        same_names = list(values) == [p.name for p in parameters]
        return earlier if same_names and all(p.low <= values[p.name] <= p.high for p in parameters) else None

    def store(self, result: dict[str, Any], rival: dict[str, Any] | None) -> None:
        """Writes a result that is as good as its `rival`. Any other earlier one stays, under another name."""
        if rival is None and self.result.exists():
            kept = _set_aside(self.model, self.result)
            logging.getLogger("starstream").warning(
                "the earlier result is for another arithmetic, inputs or bounds, and is kept as %s",
                kept,
            )
        elif rival is not None and rival["command"] != result["command"]:
            _set_aside(
                self.model
            )  # the histogram that the earlier command wrote must not pass for this one's
        if isinstance(self._problem, SeparationProblem):
            self._problem.file.write(self.model, results.values(result))
        origin = {"problem": self._problem.identity(self._files), "inputs": script_inputs(self._files)}
        results.write(self.result, "result", self._problem.kind, {**result, **origin})


def _set_aside(*paths: Path) -> Path:
    """Puts the first free number before the files' suffixes, and returns the new name of the last."""
    for number in itertools.count(1):
        moves = {old: old.with_stem(f"{old.stem}.{number}") for old in paths}
        if not any(map(os.path.lexists, moves.values())):
            break
    for old, new in moves.items():
        if old.exists():
            old.rename(new)
    return moves[paths[-1]]
