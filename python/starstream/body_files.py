"""Reading bodies from the files of this program and of MilkyWay@home's."""

import io
import os
import re
from array import array
from collections.abc import Iterator

import numpy as np

from starstream import _core
from starstream._common import AnyPath, read_text
from starstream.bodies import Bodies
from starstream.errors import InputError
from starstream.snapshot import is_snapshot, read_snapshot

MAX_BYTES = 8 << 30  # 2**24 bodies in the full form

_HEADER = re.compile(r'"?(</?bodies>|(simple_output|hasMilkyway|centerOfMass|cartesian|lbr & xyz)\s*=)')
_SEPARATORS = str.maketrans(",;", "  ")

# The columns of ignore, id, x, y, z, v_x, v_y, v_z and mass, by the length of a row.
_FULL_FORM = [0, 1, 2, 3, 4, 8, 9, 10, 11]
_COLUMNS = {9: list(range(9)), 13: _FULL_FORM, 15: _FULL_FORM, 17: _FULL_FORM}


def read_bodies(path: AnyPath) -> Bodies:
    """Reads a body file of `-o` in either form, a file of `manual_bodies`, or one of `write_snapshot`.

    The content decides which. Text files hold neither the time nor the frame.
    """
    if is_snapshot(path):
        return read_snapshot(path)
    text = read_text(path, MAX_BYTES)
    _, first = next(_lines(text), (0, ""))
    # The formats differ in the meaning of the first column, and only that of `-o` has a header or commas.
    if first and not _HEADER.match(first) and "," not in first:
        return Bodies(**_core.read_initial_bodies(path))
    return _parse_output(text, os.fspath(path))


def _lines(text: str) -> Iterator[tuple[int, str]]:
    for number, whole in enumerate(io.StringIO(text, newline=None), 1):
        line = whole.strip()
        if line.strip(",;") and not line.startswith("#"):
            yield number, line


def _parse_output(text: str, name: str) -> Bodies:
    values = array("d")
    width = 0
    for number, line in _lines(text):
        if _HEADER.match(line):
            if re.match(r"cartesian\s*=\s*0", line) and not re.search(r"lbr & xyz\s*=\s*1", text[:1000]):
                raise InputError(f"{name}:{number}: the file has sky positions only, and no x, y and z")
            continue
        words = line.translate(_SEPARATORS).split()
        width = width or len(words)
        if len(words) != width or width not in _COLUMNS:
            expected = width if width in _COLUMNS else "9, 13, 15 or 17"
            raise InputError(f"{name}:{number}: the row has {len(words)} columns, not {expected}")
        try:
            row = [float(words[column]) for column in _COLUMNS[width]]
        except ValueError as error:
            raise InputError(f"{name}:{number}: {error}") from None
        if row[0] not in (0, 1) or not row[1].is_integer() or not -(2**31) <= row[1] < 2**31:
            raise InputError(f"{name}:{number}: a row starts with 0, or 1 for a dark body, and a 32-bit id")
        values.extend(row)
    if not values:
        raise InputError(f"{name} holds no body")
    table = np.asarray(values, dtype=np.float64).reshape(-1, 9)
    return Bodies(table[:, 2:5], table[:, 5:8], table[:, 8], table[:, 1].astype(np.int32), table[:, 0] == 1)
