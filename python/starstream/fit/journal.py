"""The append-only record of a fit's evaluations. docs/fitting.md has the format.

Every search is a function of its seed and of the likelihoods that it is given. So a fit resumes by
starting again, with the journal answering for each point that it has seen.
"""

import fcntl
import json
import logging
import math
import os
import time
from array import array
from collections.abc import Iterator, Sequence
from hashlib import blake2b
from pathlib import Path
from typing import Any, BinaryIO, TypeAlias

from starstream import _core
from starstream.errors import InputError, OutputError

FORMAT = "starstream-fit journal"
VERSION = 1

Verdict: TypeAlias = float | str
"""A likelihood, or why there is none."""

_SYNC_SECONDS = 5


class Reader:
    """Iterates over (point, verdict). It ends before a last line that a kill cut short."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        line = file.readline(1 << 20)
        try:
            self.header: dict[str, Any] = json.loads(line)
            ours = line.endswith(b"\n") and self.header["format"] == FORMAT
            later = self.header["version"] > VERSION
            self.names: list[str] = self.header["parameters"]
        except (ValueError, KeyError, TypeError):
            ours = False
        if not ours:
            raise InputError(f"{file.name} is not a fit's journal")
        if later:
            raise InputError(f"{file.name} was written by a later release of Starstream")
        self.whole_bytes = len(line)

    def __iter__(self) -> Iterator[tuple[list[float], Verdict]]:
        values: dict[str, float] = {}
        for number, line in enumerate(self._file, 2):
            if not line.endswith(b"\n"):
                return
            self.whole_bytes += len(line)
            if line.isspace():
                continue
            try:
                record = json.loads(line)
                values.update(record["set"])
                point = [float(values[name]) for name in self.names]
                verdict: Verdict = (
                    str(record["failure"]) if "failure" in record else float(record["likelihood"])
                )
            except (ValueError, KeyError, TypeError):
                raise InputError(
                    f"{self._file.name}:{number}: the line is damaged; cut the file before it"
                ) from None
            yield point, verdict


def _key(point: Sequence[float]) -> bytes:
    return blake2b(array("d", point), digest_size=16).digest()


def _value(verdict: Verdict) -> float:
    return -math.inf if isinstance(verdict, str) else verdict


class Journal:
    """A journal that is open for one fit alone. `identity` holds all that decides a point's likelihood."""

    def __init__(self, path: Path, names: Sequence[str], identity: dict[str, Any]) -> None:
        self._path = path
        self._names = list(names)
        self._known: dict[bytes, float] = {}
        self._last: Sequence[float] = [math.nan] * len(names)
        self._synced = time.monotonic()
        self.last_failure = ""
        self._file = path.open("a+b")
        try:
            self._open(identity)
        except BaseException:
            self._file.close()
            raise

    def _open(self, identity: dict[str, Any]) -> None:
        try:
            fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise OutputError(f"another fit is writing {self._path}") from None
        header = {"format": FORMAT, "version": VERSION, "parameters": self._names, "problem": identity}
        first_line = json.dumps({**header, "arithmetic_version": _core.ARITHMETIC_VERSION}).encode() + b"\n"
        self._file.seek(0)
        if first_line.startswith(self._file.read(len(first_line) + 1)):  # new, or killed at its very start
            self._file.truncate(0)
            self._write(first_line)
            return
        self._file.seek(0)
        reader = Reader(self._file)
        found = {"parameters": reader.names, **reader.header.get("problem", {})}
        for key, value in {**identity, "parameters": self._names}.items():
            if found.get(key) != value:
                raise InputError(
                    f"{self._path} belongs to a fit that differs in its {key}: choose another --output"
                )
        if reader.header.get("arithmetic_version") != _core.ARITHMETIC_VERSION:
            logging.getLogger("starstream").warning(
                "%s was begun with another arithmetic, whose likelihoods this release may not repeat",
                self._path,
            )
        for point, verdict in reader:
            self._remember(point, verdict)
        self._file.truncate(reader.whole_bytes)

    def __len__(self) -> int:
        return len(self._known)

    def get(self, point: Sequence[float]) -> float | None:
        """The likelihood of a recorded point, or -inf if it has none."""
        return self._known.get(_key(point))

    def add(self, points: Sequence[Sequence[float]], verdicts: Sequence[Verdict]) -> None:
        """Records each point once: two workers may have been given the same one."""
        lines = []
        for point, verdict in zip(points, verdicts, strict=True):
            if self.get(point) is not None:
                continue
            triples = zip(self._names, point, self._last, strict=True)
            changed = {name: new for name, new, old in triples if new.hex() != old.hex()}
            record = {"set": changed, "failure" if isinstance(verdict, str) else "likelihood": verdict}
            lines.append(json.dumps(record, separators=(",", ":")) + "\n")
            self._remember(point, verdict)
        self._write("".join(lines).encode())

    def close(self) -> None:
        self._file.close()

    def _remember(self, point: Sequence[float], verdict: Verdict) -> None:
        self._known[_key(point)] = _value(verdict)
        self._last = point
        if isinstance(verdict, str):
            self.last_failure = verdict

    def _write(self, lines: bytes) -> None:
        self._file.write(lines)
        self._file.flush()
        if time.monotonic() - self._synced > _SYNC_SECONDS:
            os.fsync(self._file.fileno())
            self._synced = time.monotonic()
