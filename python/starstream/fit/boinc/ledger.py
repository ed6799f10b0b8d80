"""A search's record of its workunits that are out, by which a restarted search takes their results."""

import contextlib
import json
import secrets
import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from starstream.errors import InputError, OutputError
from starstream.fit.verdict import Trial

_VERSION = 1


class Job(NamedTuple):
    trial: Trial
    member: int | None = None
    """The place in the population for which it competes, in an evolution."""


@dataclass
class Bundle:
    """The runs of one workunit."""

    jobs: list[Job]
    core_seconds: float
    setbacks: int = 0
    """How many workunits for these runs have ended without a usable result."""
    sent: float = 0
    """The Unix time of the workunit's creation, or 0 before that."""
    hastened: float = field(default=0, compare=False)
    """When it last got another replica for being overdue. It is not stored."""


class Ledger:
    """`bundles` and `tally` are held in memory too. A change is stored when its `transaction` ends.

    A ledger of another `identity` is started anew, under another prefix.
    """

    prefix: str
    """Of the names of the search's workunits."""
    bundles: dict[str, Bundle]
    tally: dict[str, Any]

    def __init__(self, path: Path, identity: dict[str, Any]) -> None:
        self._path = path
        with self._reporting_errors():
            self._database = sqlite3.connect(path)
            self._database.executescript(
                """CREATE TABLE IF NOT EXISTS facts (name TEXT PRIMARY KEY, value TEXT NOT NULL);
                CREATE TABLE IF NOT EXISTS bundles (name TEXT PRIMARY KEY, value TEXT NOT NULL)"""
            )
            facts = dict(self._rows("facts"))
            wanted = json.loads(json.dumps({"version": _VERSION, **identity}))
            self.former_prefix: str | None = None
            if facts.get("identity") != wanted:
                self.former_prefix = facts.get("prefix")
                facts = {"identity": wanted, "prefix": f"ss-{secrets.token_hex(5)}", "tally": {}}
                with self._database:
                    self._database.execute("DELETE FROM bundles")
                    for name, value in facts.items():
                        self._put("facts", name, value)
            self.prefix, self.tally = facts["prefix"], facts["tally"]
            self.bundles = {name: _decoded(*value) for name, value in self._rows("bundles")}
        self.trials = {job.trial for bundle in self.bundles.values() for job in bundle.jobs}

    @contextlib.contextmanager
    def transaction(self) -> Iterator[None]:
        with self._reporting_errors(), self._database:
            yield
            self._put("facts", "tally", self.tally)

    def add(self, bundle: Bundle) -> str:
        """Returns its workunit's name, which is never given twice."""
        name = f"{self.prefix}-{secrets.token_hex(6)}"
        self.bundles[name] = bundle
        self.trials.update(job.trial for job in bundle.jobs)
        self.store(name)
        return name

    def store(self, name: str) -> None:
        bundle = self.bundles[name]
        self._put("bundles", name, [bundle.jobs, bundle.core_seconds, bundle.setbacks, bundle.sent])

    def remove(self, name: str) -> Bundle:
        bundle = self.bundles.pop(name)
        self.trials.difference_update(job.trial for job in bundle.jobs)
        self._database.execute("DELETE FROM bundles WHERE name = ?", (name,))
        return bundle

    def close(self) -> None:
        self._database.close()

    def _rows(self, table: str) -> Iterator[tuple[str, Any]]:
        return ((name, json.loads(value)) for name, value in self._database.execute(f"SELECT * FROM {table}"))

    def _put(self, table: str, name: str, value: Any) -> None:
        self._database.execute(f"INSERT OR REPLACE INTO {table} VALUES (?, ?)", (name, json.dumps(value)))

    @contextlib.contextmanager
    def _reporting_errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.OperationalError as error:
            raise OutputError(f"{self._path} cannot be used: {error}") from None
        except (sqlite3.DatabaseError, json.JSONDecodeError) as error:
            raise InputError(
                f"{self._path} is damaged ({error}): remove it, to send its runs again"
            ) from None


def _decoded(jobs: list[Any], core_seconds: float, setbacks: int, sent: float) -> Bundle:
    return Bundle(
        [Job(Trial(tuple(point), draw), member) for (point, draw), member in jobs],
        core_seconds,
        setbacks,
        sent,
    )
