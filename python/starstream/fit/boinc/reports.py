"""Reads the file that the programs write for `--report`. It comes from volunteers, so nothing is assumed."""

import json
import math
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from starstream import _core
from starstream.errors import Error

_MAX_CAUSE_CHARACTERS = 1000


class FaultyReport(Error):
    """The program would not have written this. The message holds none of the report's own text."""


def read_report(path: Path, kind: str, runs: int, max_bytes: int) -> list[dict[str, Any]]:
    """The line of each run."""
    with path.open("rb") as file:
        content = file.read(max_bytes + 1)
    if len(content) > max_bytes:
        raise FaultyReport(f"it is over {max_bytes} bytes")
    *lines, rest = content.split(b"\n", runs + 1)
    if rest or len(lines) != runs + 1:
        raise FaultyReport("it does not have one whole line for each run")
    header, *records = map(_object, lines)
    expected = {"format": "starstream report", "version": 1, "application": kind}
    if header != {**expected, "arithmetic_version": _core.ARITHMETIC_VERSION, "runs": runs}:
        raise FaultyReport("it is of another format, application or arithmetic version")
    return records


def _object(line: bytes) -> dict[str, Any]:
    def refuse(_: str) -> None:
        raise ValueError

    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(found := dict(pairs)) != len(pairs):
            raise ValueError
        return found

    try:
        record = json.loads(line.decode("ascii"), parse_constant=refuse, object_pairs_hook=without_repeats)
    except (ValueError, RecursionError):
        record = None
    if not isinstance(record, dict):
        raise FaultyReport("a line is no JSON object")
    return record


def require_fields(record: Mapping[str, Any], **types: type) -> None:
    if {name: type(value) for name, value in record.items()} != types:
        raise FaultyReport(f"a run does not have just the fields {', '.join(types)}, each of its type")
    if any(isinstance(value, float) and not math.isfinite(value) for value in record.values()):
        raise FaultyReport("a number is not finite")


def cause_of(record: Mapping[str, Any]) -> str:
    """A failure's message, without anything that a terminal would obey."""
    require_fields(record, failure=str)
    if len(record["failure"]) > _MAX_CAUSE_CHARACTERS:
        raise FaultyReport("a failure's message is too long")
    return re.sub(r"[^\n\t -~]", lambda found: found[0] if found[0].isprintable() else "?", record["failure"])
