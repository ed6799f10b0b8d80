"""The append-only record of a fit's evaluations. docs/file-formats.md has the format.

A search is a function of its seed and of the likelihoods that it is given. So a fit resumes by starting
again, with the journal answering for each point that it has seen. An asynchronous evolution depends on the
order of its results too, and reads them back in that order.

A journal is a series of sections. Likelihoods compare only within one, and only the last one answers.
"""

import fcntl
import json
import logging
import math
import os
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from starstream import _core
from starstream._common import FileGuard
from starstream.errors import InputError, OutputError
from starstream.fit.index import Index
from starstream.fit.inputs import first_changed, script_inputs
from starstream.fit.verdict import Counted, Verdict, merit

FORMAT = "starstream-fit journal"
VERSION = 2

_SYNC_SECONDS = 5


class Section(NamedTuple):
    number: int
    arithmetic_version: int
    inputs: dict[str, str]
    """The digests of the files that the workunit has opened."""


class Entry(NamedTuple):
    point: list[float]
    verdict: Verdict
    draw: int


class Reader:
    """Iterates over the entries, and keeps `section` and `member` up to date. A cut line ends it."""

    member: int | None = None
    """For which an asynchronous evolution made the entry's point."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        line = file.readline(1 << 20)
        try:
            header = json.loads(line)
            ours = line.endswith(b"\n") and header["format"] == FORMAT
            later = header["version"] > VERSION
            self.names: list[str] = list(header["parameters"])
            self.problem: dict[str, Any] = dict(header["problem"])
            self.section = Section(0, header["arithmetic_version"], {})
        except (ValueError, KeyError, TypeError, RecursionError):
            ours = False
        if not ours:
            raise InputError(f"{file.name} is not a fit's journal")
        if later:
            raise InputError(f"{file.name} was written by a later release of Starstream")
        self.whole_bytes = len(line)
        self._values: dict[str, float] = {}

    def __iter__(self) -> Iterator[Entry]:
        for number, line in enumerate(self._file, 2):
            if not line.endswith(b"\n"):
                return
            self.whole_bytes += len(line)
            try:
                entry = None if line.isspace() else self._parse(json.loads(line))
            except (ValueError, KeyError, TypeError, OverflowError, RecursionError):
                raise InputError(
                    f"{self._file.name}:{number}: the line is damaged; cut the file before it"
                ) from None
            if entry:
                yield entry

    def _parse(self, record: dict[str, Any]) -> Entry | None:
        if "section" in record:
            self.section = Section(self.section.number + 1, record["arithmetic_version"], {})
            return None
        if "inputs" in record:
            self.section.inputs.update(record["inputs"])
            return None
        self._values.update(record["set"])
        self.member = int(record["member"]) if "member" in record else None
        verdict: Verdict = str(record["failure"]) if "failure" in record else float(record["likelihood"])
        if "measured_entries" in record:
            verdict = Counted(
                float(record["likelihood"]), *(int(record[name]) for name in Counted._fields[1:])
            )
        return Entry([float(self._values[name]) for name in self.names], verdict, int(record.get("draw", 0)))


def _line(record: dict[str, Any]) -> bytes:
    return json.dumps(record, separators=(",", ":")).encode() + b"\n"


def _fields(verdict: Verdict) -> dict[str, Any]:
    if isinstance(verdict, Counted):
        return verdict._asdict()
    return {"failure" if isinstance(verdict, str) else "likelihood": verdict}


class Journal:
    """A journal that is open for one fit alone.

    `identity` holds all that decides a point's likelihood, but for the files that the workunit opens
    through `files`.
    """

    witnesses: list[Entry]
    """The best and the latest of the evaluations that it held at first, if any succeeded."""

    def __init__(self, path: Path, names: Sequence[str], identity: dict[str, Any], files: FileGuard) -> None:
        self.witnesses = []
        self._path = path
        self._names = list(names)
        self._files = files
        self._inputs: dict[str, str] = {}
        self._known = Index()
        self._section = 0
        self._last: Sequence[float] = [math.nan] * len(names)
        self._synced = time.monotonic()
        self._file = path.open("a+b")
        try:
            self._open(identity)
        except BaseException:
            self.close()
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
        found = {"parameters": reader.names, **reader.problem}
        for key, value in {**identity, "parameters": self._names}.items():
            if found.get(key) != value:
                raise self._of_another_fit(f"its {key}")
        self._load_last_section(reader)
        reason = self._why_stale(reader.section)
        self._file.truncate(reader.whole_bytes)
        self._section = reader.section.number + (reason is not None)
        if reason is None:
            self._inputs = reader.section.inputs
            return
        logging.getLogger("starstream").warning(
            "%s keeps its %d evaluations, but they are not used, since %s", self._path, len(self), reason
        )
        self._forget()
        self._write(_line({"section": reason, "arithmetic_version": _core.ARITHMETIC_VERSION}))

    def _load_last_section(self, reader: Reader) -> None:
        loaded = 0
        for entry in reader:
            if loaded != reader.section.number:
                self._forget()
                loaded = reader.section.number
            self._known.put(entry.point, entry.draw, entry.verdict)
            if not isinstance(entry.verdict, str):
                best = max([*self.witnesses, entry], key=lambda each: merit(each.verdict))
                self.witnesses = [best, entry]
        if loaded != reader.section.number:
            self._forget()

    def _forget(self) -> None:
        self._known.clear()
        self.witnesses = []

    def _why_stale(self, section: Section) -> str | None:
        if section.arithmetic_version != _core.ARITHMETIC_VERSION:
            return (
                f"the arithmetic version was {section.arithmetic_version} and is {_core.ARITHMETIC_VERSION}"
            )
        changed = first_changed(self._files, section.inputs)
        if changed is None:
            return None
        # Where all failed, the change is most likely the repair.
        if not self._known.has_success():
            return f"{changed} has changed"
        raise self._of_another_fit(f"{changed}, which the workunit opens")

    def _of_another_fit(self, difference: str) -> InputError:
        return InputError(
            f"{self._path} belongs to a fit that differs in {difference}: choose another output folder"
        )

    def __len__(self) -> int:
        return len(self._known)

    def __contains__(self, evaluation: tuple[Sequence[float], int]) -> bool:
        """Whether a point and draw are recorded."""
        return self._known.get(*evaluation) is not None

    def __getitem__(self, evaluation: tuple[Sequence[float], int]) -> Verdict:
        if (verdict := self._known.get(*evaluation)) is None:
            raise KeyError(evaluation)
        return verdict

    def of_evolution(self) -> Iterator[tuple[Entry, int]]:
        """The entries that were added with a `member`, in order."""
        with self._path.open("rb") as file:
            reader = Reader(file)
            for entry in reader:
                if reader.member is not None and reader.section.number == self._section:
                    yield entry, reader.member

    def add(
        self,
        points: Sequence[Sequence[float]],
        verdicts: Sequence[Verdict],
        draw: int = 0,
        member: int | None = None,
    ) -> None:
        """Records each point once: two workers may have been given the same one."""
        lines = []
        if opened := dict(sorted(script_inputs(self._files).items() - self._inputs.items())):
            lines.append(_line({"inputs": opened}))
            self._inputs.update(opened)
        for point, verdict in zip(points, verdicts, strict=True):
            if (point, draw) in self:
                continue
            triples = zip(self._names, point, self._last, strict=True)
            changed = {name: new for name, new, old in triples if new.hex() != old.hex()}
            origin = ({"draw": draw} if draw else {}) | ({} if member is None else {"member": member})
            lines.append(_line({"set": changed, **origin, **_fields(verdict)}))
            self._known.put(point, draw, verdict)
            self._last = point
        self._write(b"".join(lines))

    def forget_failures(self) -> None:
        """They stay in the file, but are evaluated again."""
        self._known.forget_failures()

    def sync(self) -> None:
        """Makes all that it holds outlast a loss of power."""
        os.fsync(self._file.fileno())
        self._synced = time.monotonic()

    def close(self) -> None:
        self._file.close()
        self._known.close()

    def _write(self, lines: bytes) -> None:
        self._file.write(lines)
        self._file.flush()
        if time.monotonic() - self._synced > _SYNC_SECONDS:
            self.sync()
