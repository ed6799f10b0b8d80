"""A Lua workunit with its arguments, as a value."""

import dataclasses
import os
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass

from starstream import _core
from starstream._common import AnyPath, FileGuard, checked_draw, checked_seed, protecting, to_word
from starstream._loaded import Loaded
from starstream.engine import Engine
from starstream.errors import InputError
from starstream.frames import Frame
from starstream.histogram import Histogram

_MAX_SCRIPT_BYTES = 1 << 28


@dataclass(frozen=True, eq=False)
class Workunit:
    """It serves wherever a Model does. The script is read and run only when its turn comes.

    `arguments` are the script's, and `data` is the histogram to score against. A `draw` other than 0 gives
    other random bodies for the same model, even where the workunit ignores `seed`.
    """

    path: AnyPath
    arguments: Sequence[float | str] = ()
    _: KW_ONLY
    seed: int
    draw: int = 0
    data: Histogram | AnyPath | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.path, str | bytes | os.PathLike):
            raise InputError(f"this needs a Model or the path of a workunit, not {type(self.path).__name__}")
        if isinstance(self.arguments, str):
            raise InputError("the arguments are a list, not one string")
        object.__setattr__(self, "arguments", tuple(map(to_word, self.arguments)))
        object.__setattr__(self, "seed", checked_seed(self.seed))
        object.__setattr__(self, "draw", checked_draw(self.draw))

    def with_draw(self, draw: int) -> "Workunit":
        """The same model with other random bodies."""
        return dataclasses.replace(self, draw=draw)

    def _load(self, engine: Engine | None, files: FileGuard | None = None) -> Loaded:
        """With the engine's threads, or else beside whatever an engine is doing."""
        data = self.data
        given = data._sources if isinstance(data, Histogram) else ()
        files = protecting(given, files)
        if data is not None and not isinstance(data, Histogram):
            data = Histogram(_core.read_data(files, data))
        native = _core.load_workunit(
            None if engine is None else engine._native,
            files,
            self.path,
            files.read(self.path, "the workunit", _MAX_SCRIPT_BYTES),
            [str(word) for word in self.arguments],
            self.seed,
            self.draw,
            None if data is None else data._native,
        )
        read = ((os.path.join(os.getcwd(), os.fsdecode(path)), role) for path, role, _ in files.inputs())
        return Loaded(native, Frame(**native.settings()["frame"]), files, (*given, *read))
