"""The JSON files that a fit and a sweep leave, and their summaries for people."""

import json
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from starstream import _core
from starstream._common import Floats, read_text, write_text
from starstream.errors import InputError
from starstream.fit.optimisers import Candidate
from starstream.fit.space import Parameter
from starstream.fit.uncertainty import Uncertainty

VERSION = 1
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
    except (ValueError, KeyError, TypeError):
        ours = False
    if not ours:
        raise InputError(f"{path} is not a {form} of starstream-fit")
    if later:
        raise InputError(f"{path} was written by a later release of Starstream")
    return document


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
    lines = [f"Likelihood {result['likelihood']:.15f}, after {result['evaluations']} evaluations"]
    width = max(map(len, result["parameters"]))
    for name, entry in result["parameters"].items():
        remark = "fixed" if entry["fixed"] else entry.get("note", "")
        if entry.get("uncertainty"):
            remark = f"+- {entry['uncertainty']:.2g}"
        lines.append(f"  {name:{width}} {entry['value']:12.6g}  {remark}".rstrip())
    return "\n".join([*lines, "To reproduce it:", f"  {result['command']}"])


def with_nulls(likelihoods: Floats) -> list[float | None]:
    """For JSON, which has no infinity."""
    return [value if math.isfinite(value) else None for value in likelihoods.tolist()]
