"""A simulation in the browser."""

import contextlib
import os
import sys
import time

from starstream import _core
from starstream._common import whole_number
from starstream.model import Model
from starstream.workunit import Workunit

_IDLE_SECONDS = 0.1


def caption(value: Model | Workunit) -> tuple[bytes, bytes]:
    """What the page calls a run: a title and a line of detail."""
    if isinstance(value, Model):
        return b"A model from Python", b""
    name = os.path.basename(os.fsdecode(value.path))
    return os.fsencode(name), os.fsencode("  ".join(map(str, value.arguments)))


class View:
    """The page that `Simulation.view` serves. A notebook shows it inline.

    It stays up until it is closed, or until neither it nor its simulation is in use. It can head a `with`.
    """

    url: str
    """As http://127.0.0.1:PORT/."""
    port: int
    closed: bool

    def __init__(self, batch: _core.Batch, member: int, named: tuple[bytes, bytes], port: int) -> None:
        self._native = _core.View(batch, member)
        self._serve(port)
        self._native.follow(*named)
        self.closed = False

    def _serve(self, port: int) -> None:
        self.url = self._native.serve(whole_number(port, "the port", 0, 65535))
        self.port = int(self.url.rstrip("/").rpartition(":")[2])
        print(f"Watch the run at {self.url}", file=sys.stderr)

    def wait(self) -> None:
        """Keeps the page up until Ctrl-C. Meanwhile it fills in the frames that a brief run skipped."""
        with contextlib.suppress(KeyboardInterrupt):
            print(f"The view stays at {self.url} until you press Ctrl-C", file=sys.stderr)
            while not self.closed:
                if not self._native.rest(fill_in=True):
                    time.sleep(_IDLE_SECONDS)

    def close(self) -> None:
        """Frees the port and the frames. A page that is open keeps its picture."""
        self.closed = True
        self._native.close()

    def __enter__(self) -> "View":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<View at {self.url}{', closed' if self.closed else ''}>"

    def _repr_html_(self) -> str | None:
        if self.closed:
            return None
        self._native.rest(fill_in=False)
        style = "width: 100%; height: 640px; border: 0"
        return f'<iframe src="{self.url}" title="Starstream" style="{style}"></iframe>'
