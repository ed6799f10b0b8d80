"""A journal's evaluations by point and draw. They are on the disk, so a long fit's memory stays level."""

import sqlite3
import struct
from array import array
from collections.abc import Sequence
from hashlib import blake2b
from threading import Lock
from typing import Any

from starstream.errors import OutputError
from starstream.fit.verdict import Counted, Verdict

# A column of SQLite's own type would not keep the sign of a zero, nor a message that is not Unicode.
_PLAIN, _COUNTED = struct.Struct("d"), struct.Struct("dqq")


def _key(point: Sequence[float], draw: int) -> bytes:
    return blake2b(array("d", [*point, draw]), digest_size=16).digest()


class Index:
    """Any thread may use it. SQLite holds it in a small cache, and beyond that in a temporary file."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._database = sqlite3.connect("", check_same_thread=False)
        self._execute("PRAGMA journal_mode = OFF")
        self._execute(
            "CREATE TABLE verdicts (key BLOB PRIMARY KEY, failed INTEGER, value BLOB) WITHOUT ROWID"
        )

    def get(self, point: Sequence[float], draw: int) -> Verdict | None:
        row = self._execute("SELECT failed, value FROM verdicts WHERE key = ?", _key(point, draw))
        if row is None:
            return None
        failed, value = row
        if failed:
            return str(value, errors="surrogatepass")
        return float(*_PLAIN.unpack(value)) if len(value) == _PLAIN.size else Counted(*_COUNTED.unpack(value))

    def put(self, point: Sequence[float], draw: int, verdict: Verdict) -> None:
        if isinstance(verdict, str):
            value = verdict.encode(errors="surrogatepass")
        else:
            value = _COUNTED.pack(*verdict) if isinstance(verdict, Counted) else _PLAIN.pack(verdict)
        self._execute(
            "REPLACE INTO verdicts VALUES (?, ?, ?)", _key(point, draw), isinstance(verdict, str), value
        )

    def __len__(self) -> int:
        return int(self._execute("SELECT COUNT(*) FROM verdicts")[0])

    def has_success(self) -> bool:
        return self._execute("SELECT 1 FROM verdicts WHERE NOT failed LIMIT 1") is not None

    def forget_failures(self) -> None:
        self._execute("DELETE FROM verdicts WHERE failed")

    def clear(self) -> None:
        self._execute("DELETE FROM verdicts")

    def close(self) -> None:
        self._database.close()

    def _execute(self, statement: str, *values: Any) -> Any:
        try:
            with self._lock:
                return self._database.execute(statement, values).fetchone()
        except sqlite3.OperationalError as error:
            raise OutputError(
                f"the journal's index cannot be kept in the temporary folder: {error}"
            ) from None
