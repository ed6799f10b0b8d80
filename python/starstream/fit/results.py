"""The JSON files that a fit and a sweep leave, and their summaries for people."""

import json
import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from starstream import _core
from starstream._common import read_text, write_text
from starstream.errors import InputError
from starstream.fit.optimisers import Candidate
from starstream.fit.space import Parameter
from starstream.fit.uncertainty import Uncertainty

VERSION = 1
_CAUSES_SHOWN = 3
JOURNAL = "journal.jsonl"
RESULT = "result.json"


def write(path: Path, form: str, kind: str, content: dict[str, Any]) -> None:
    """`form` is "result" or "sweep", and `kind` the science."""
    header = {"format": f"starstream-fit {form}", "version": VERSION, "kind": kind}
    document = {**header, "arithmetic_version": _core.ARITHMETIC_VERSION, **content}
    write_text(path, json.dumps(document, indent=2, allow_nan=False) + "\n")


def read(path: Path, form: str) -> dict[str, Any]:
    """What `write` wrote in this release or an earlier one."""
    text = read_text(path, 1 << 28)
    try:
        document: dict[str, Any] = json.loads(text)
        ours, later = document["format"] == f"starstream-fit {form}", document["version"] > VERSION
    except (ValueError, KeyError, TypeError, RecursionError):
        ours = False
    if not ours:
        raise InputError(f"{path} is not a {form} of starstream-fit")
    if later:
        raise InputError(f"{path} was written by a later release of Starstream")
    try:
        (_check_result if form == "result" else _check_sweep)(document)
    except (KeyError, TypeError, ValueError, AttributeError, OverflowError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise InputError(f"{path} is a damaged {form}: {cause}") from None
    return document


def _require_number(value: Any, name: str) -> None:
    if isinstance(value, bool) or not isinstance(value, int | float) or not math.isfinite(value):
        raise ValueError(f"{name} is not a finite number")


def _check_result(result: dict[str, Any]) -> None:
    """A start that is written by hand needs only the values. A fit's own result has a `problem`."""
    if not isinstance(result["parameters"], dict):
        raise ValueError("its parameters are not given by name")
    for name, entry in result["parameters"].items():
        if not isinstance(entry, dict) or "value" not in entry:
            raise ValueError(f'{name} is not given as {{"value": ...}}')
        _require_number(entry["value"], f"the value of {name}")
        _require_number(entry.get("uncertainty") or 0, f"the uncertainty of {name}")
    if "problem" in result:
        _require_number(result["likelihood"], "the likelihood")
        _require_number(result["evaluations"], "the count of evaluations")
        result["inputs"] = dict(result["inputs"])
        summary(result)  # which needs the rest


def _check_sweep(sweep: dict[str, Any]) -> None:
    if sweep["kind"] not in ("nbody", "separation"):
        raise ValueError("its kind is unknown")
    _require_number(sweep["centre"][sweep["parameter"]], "the centre")
    _require_number(sweep["uncertainty"] or 0, "the uncertainty")
    for value, likelihood in zip(sweep["values"], sweep["likelihoods"], strict=True):
        _require_number(value, "a value")
        _require_number(likelihood or 0, "a likelihood")


def values(result: dict[str, Any]) -> dict[str, float]:
    """The parameters' values by name."""
    return {name: float(entry["value"]) for name, entry in result["parameters"].items()}


def starting_from(start: Mapping[str, float], parameters: Sequence[Parameter], path: Path) -> list[Parameter]:
    """The parameters with the starts that the file `path` holds."""
    if missing := [p.name for p in parameters if p.free and p.name not in start]:
        raise InputError(f"{path} has no value for {missing[0]}")
    return [p.starting_at(start.get(p.name)) for p in parameters]


def describe(parameters: Sequence[Parameter], best: Candidate, errors: Uncertainty | None) -> dict[str, Any]:
    """The part of a result that gives the parameters."""
    entries: list[dict[str, Any]] = [
        {"value": value, "min": parameter.low, "max": parameter.high, "fixed": not parameter.free}
        for parameter, value in zip(parameters, best.point.tolist(), strict=True)
    ]
    content = {
        "likelihood": best.likelihood,
        "parameters": dict(zip((p.name for p in parameters), entries, strict=True)),
    }
    if errors is None:
        return content
    for row, index in enumerate(errors.indices):
        entries[index]["uncertainty"] = math.sqrt(errors.covariance[row, row])
    for index, reason in errors.held.items():
        entries[index].update(uncertainty=None, note=reason)
    names = [parameters[index].name for index in errors.indices]
    return {**content, "covariance": {"parameters": names, "matrix": errors.covariance.tolist()}}


def summary(result: dict[str, Any]) -> str:
    """A result as a table."""
    effort = f"after {result['evaluations']} evaluations"
    lines = [f"Likelihood {result['likelihood']:.15f}, {effort}"]
    closing = "To reproduce it:"
    if "draws" in result:
        mean = f"{result['mean_likelihood']:.6f} +- {result['mean_error']:.2g}"
        scored = sum("likelihood" in draw for draw in result["draws"])
        lines = [f"Likelihood {mean}, the mean of {scored} fresh draws, {effort}"]
        closing = (
            f"The draw nearest to the mean gives {result['likelihood']:.15f}, with no value in "
            f"{result['empty_entries']} of {result['measured_entries']} measured entries. {closing}"
        )
    width = max(map(len, result["parameters"]))
    for name, entry in result["parameters"].items():
        remark = "fixed" if entry["fixed"] else entry.get("note", "")
        if entry.get("uncertainty"):
            remark = f"+- {entry['uncertainty']:.2g}"
        lines.append(f"  {name:{width}} {entry['value']:12.6g}  {remark}".rstrip())
    if result["failures"]:
        lines.append(f"{result['failures']} evaluation{'s' * (result['failures'] > 1)} failed:")
        causes = list(result["failure_causes"].items())
        lines += [f"  {count} like this: {cause}" for cause, count in causes[:_CAUSES_SHOWN]]
        if others := sum(count for _, count in causes[_CAUSES_SHOWN:]):
            lines.append(f"  {others} for other causes, which the journal gives")
    return "\n".join([*lines, closing, f"  {result['command']}"])
