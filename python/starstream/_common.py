"""Types, checks and file access that the modules share."""

import numbers
import operator
import os
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from starstream import _core
from starstream.errors import InputError

Floats: TypeAlias = NDArray[np.float64]
AnyPath: TypeAlias = str | os.PathLike[str]
FileGuard: TypeAlias = _core.FileGuard

Sources: TypeAlias = tuple[tuple[str, str], ...]
"""The absolute path and the role of each file that a value came from. Unlike a guard, it can be pickled."""


def source(path: AnyPath, role: str) -> Sources:
    return ((os.path.join(os.getcwd(), path), role),)


def protecting(sources: Sources, files: FileGuard | None = None) -> FileGuard:
    """`files` or a new guard, which from now on refuses an output that would replace one of `sources`."""
    files = files or FileGuard()
    for path, role in sources:
        files.protect(path, role)
    return files


def read_text(path: AnyPath, max_bytes: int) -> str:
    """A UTF-8 file without its byte order mark. Raises InputError if it is unreadable or too large."""
    return _core.read_file(path, max_bytes).decode("utf-8-sig", errors="replace")


def write_text(path: AnyPath, text: str) -> None:
    """Writes the file whole or not at all. Raises OutputError."""
    _core.write_file(path, text.encode())


def whole_number(value: Any, name: str, least: int, most: int) -> int:
    """An integer within its limits. A float such as 1e4 will do."""
    whole = isinstance(value, numbers.Real) and least <= float(value) <= most and float(value).is_integer()
    if isinstance(value, bool) or not whole:
        raise InputError(f"{name} must be a whole number from {least} to {most}, not {value!r:.60}")
    return int(value)


def checked_draw(draw: int) -> int:
    """The draw as `--draw` takes it."""
    return whole_number(draw, "the draw", 0, 2**32 - 1)


def checked_seed(seed: int) -> int:
    """The seed as `--seed` takes it: 32 bits, signed or not."""
    if not -(2**31) <= operator.index(seed) < 2**32:
        raise InputError(f"the seed {seed} does not fit in 32 bits")
    return int(seed) % 2**32


def to_word(value: float | str) -> str:
    """A script's argument. A number gets the fewest digits that keep its bits."""
    return value if isinstance(value, str) else repr(float(value)).removesuffix(".0")
