"""The bank: every run's histogram, in one SQLite file. docs/file-formats.md has the format."""

import contextlib
import json
import sqlite3
import zlib
from collections.abc import Iterator
from pathlib import Path
from threading import Lock
from typing import Any

from starstream import _core
from starstream._common import FileGuard
from starstream.errors import InputError, OutputError
from starstream.fit.inputs import first_changed, script_inputs
from starstream.fit.posterior.runs import Binned, Run
from starstream.fit.verdict import Trial

APPLICATION_ID = int.from_bytes(b"SSbk")
VERSION = 1

_SCHEMA = f"""
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {VERSION};
CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE runs (point TEXT NOT NULL, draw INTEGER NOT NULL, histogram BLOB, failure TEXT,
                   PRIMARY KEY (point, draw))
"""


def _key(trial: Trial) -> tuple[str, int]:
    return json.dumps([float(value) for value in trial.point]), trial.draw


class Bank:
    """A bank that is open for one process alone, and for any of its threads.

    `identity` holds all that decides a trial's histogram, but for the files that the workunit opens through
    `files`. Each change is a transaction, so a kill loses only the runs that had not ended.
    """

    def __init__(self, path: Path, identity: dict[str, Any], files: FileGuard) -> None:
        self.path = path
        self._files = files
        self._lock = Lock()
        with self._reporting_errors():
            self._database = sqlite3.connect(path, timeout=0, isolation_level=None, check_same_thread=False)
        try:
            self._open()
            self._require(identity | {"arithmetic version": _core.ARITHMETIC_VERSION})
        except BaseException:
            self.close()
            raise

    def _open(self) -> None:
        self._execute("PRAGMA locking_mode = EXCLUSIVE")
        self._execute("BEGIN EXCLUSIVE")
        if not self._execute("SELECT 1 FROM sqlite_master"):
            for statement in _SCHEMA.split(";"):
                self._execute(statement)
        if self._execute("PRAGMA application_id") != [(APPLICATION_ID,)]:
            raise InputError(f"{self.path} is not a bank")
        if self._execute("PRAGMA user_version")[0][0] > VERSION:
            raise InputError(f"{self.path} was written by a later release of Starstream")
        self._execute("COMMIT")

    def _require(self, identity: dict[str, Any]) -> None:
        if self.first_success() is None:  # there is nothing to lose, and a change is most likely the repair
            self._execute("DELETE FROM runs")
            self._execute("DELETE FROM facts")
            self.record("problem", identity)
        found = self.fact("problem") or {}
        self._inputs: dict[str, str] = self.fact("inputs") or {}
        differences = [
            key for key, value in json.loads(json.dumps(identity)).items() if found.get(key) != value
        ]
        if difference := differences[0] if differences else first_changed(self._files, self._inputs):
            raise InputError(f"the runs of {self.path} differ in their {difference}: choose another bank")

    def fact(self, name: str) -> Any:
        """What `record` stored, or None."""
        rows = self._execute("SELECT value FROM facts WHERE name = ?", name)
        with self._reporting_errors():
            return json.loads(rows[0][0]) if rows else None

    def record(self, name: str, value: Any) -> None:
        self._execute("INSERT OR REPLACE INTO facts VALUES (?, ?)", name, json.dumps(value))

    def __contains__(self, trial: Trial) -> bool:
        return bool(self._execute("SELECT 1 FROM runs WHERE point = ? AND draw = ?", *_key(trial)))

    def get(self, trial: Trial) -> Run | None:
        rows = self._execute("SELECT histogram, failure FROM runs WHERE point = ? AND draw = ?", *_key(trial))
        if not rows:
            return None
        histogram, failure = rows[0]
        with self._reporting_errors():
            return str(failure) if histogram is None else Binned(zlib.decompress(histogram).decode())

    def add(self, trial: Trial, run: Run) -> None:
        """The first answer for a trial stays."""
        if (inputs := self._inputs | script_inputs(self._files)) != self._inputs:
            self.record("inputs", inputs)
            self._inputs = inputs
        columns = (None, run) if isinstance(run, str) else (zlib.compress(run.text.encode()), None)
        self._execute("INSERT OR IGNORE INTO runs VALUES (?, ?, ?, ?)", *_key(trial), *columns)

    def first_success(self) -> Trial | None:
        rows = self._execute("SELECT point, draw FROM runs WHERE failure IS NULL ORDER BY rowid LIMIT 1")
        with self._reporting_errors():
            return Trial(tuple(json.loads(rows[0][0])), rows[0][1]) if rows else None

    def forget_failures(self) -> None:
        self._execute("DELETE FROM runs WHERE failure IS NOT NULL")

    def close(self) -> None:
        self._database.close()

    def _execute(self, statement: str, *values: Any) -> list[Any]:
        with self._lock, self._reporting_errors():
            return self._database.execute(statement, values).fetchall()

    @contextlib.contextmanager
    def _reporting_errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.OperationalError as error:
            if error.sqlite_errorname == "SQLITE_BUSY":
                raise OutputError(f"another posterior is using {self.path}") from None
            raise OutputError(f"the bank {self.path} cannot be used: {error}") from None
        except (sqlite3.DatabaseError, zlib.error, ValueError, TypeError) as error:
            raise InputError(f"{self.path} is not a bank, or is damaged: {error}") from None
