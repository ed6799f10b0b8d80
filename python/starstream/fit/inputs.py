"""The files that a workunit opens. Only running it reveals their names, so a fit learns them as it goes."""

import os
from collections.abc import Mapping

from starstream import _core
from starstream._common import FileGuard
from starstream.errors import FileConflictError, InputError


def script_inputs(files: FileGuard) -> dict[str, str]:
    """The digest of each by its path. That of a file which was missing is 0."""
    return {os.fsdecode(p): f"{digest:x}" for p, role, digest in files.inputs() if role == _core.SCRIPT_ROLE}


def content(files: FileGuard, path: str, role: str = _core.SCRIPT_ROLE) -> bytes | None:
    """What the guard has pinned, or now pins. None for a file that cannot be read."""
    try:
        return files.read(path, role, _core.MAX_SCRIPT_INPUT_BYTES)
    except FileConflictError:
        raise
    except InputError:
        return None


def first_changed(files: FileGuard, recorded: Mapping[str, str]) -> str | None:
    """Pins the files of an earlier `script_inputs`, and returns the path of one that now differs."""
    for path in recorded:
        content(files, path)
    now = {os.fsdecode(path): f"{digest:x}" for path, _, digest in files.inputs()}
    return next((path for path, digest in recorded.items() if now.get(path) != digest), None)
