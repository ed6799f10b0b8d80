"""A model as the compiled module holds it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from starstream import _core
from starstream._common import FileGuard, Sources
from starstream.bodies import Bodies
from starstream.frames import Frame


@dataclass(frozen=True, eq=False)
class Loaded:
    """What a Model or a Workunit gives to one run."""

    native: _core.Model
    frame: Frame
    files: FileGuard
    sources: Sources
    """The files that it came from, which no output may replace."""
    rows: tuple[slice, ...] = (slice(None),)
    """Of each system among the bodies."""

    @cached_property
    def settings(self) -> dict[str, Any]:
        return self.native.settings()

    def bodies(self, columns: dict[str, Any], time: float) -> Bodies:
        return Bodies(**columns, time=time, frame=self.frame, _sources=self.sources)
