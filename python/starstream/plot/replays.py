"""A run as one HTML file: the live view's page, with its frames inside."""

import base64
import json

from starstream import _core
from starstream._common import AnyPath, whole_number, write_text
from starstream.engine import Engine
from starstream.model import Model
from starstream.nbody import Simulation
from starstream.view import caption
from starstream.workunit import Workunit

DEFAULT_BODIES = 10_000
DEFAULT_FRAMES = 100

_OPENING = '<script id="recording" type="application/json">'
# A browser holds no string of over 2^29 characters, and each body takes 16 in each frame.
_MOST_POSITIONS = 30_000_000


def replay(
    model: Model | Workunit,
    path: AnyPath,
    *,
    bodies: int = DEFAULT_BODIES,
    frames: int = DEFAULT_FRAMES,
    backend: str | Engine = "auto",
) -> None:
    """Runs the model, and saves a page that plays it back with no program and no network.

    The file shows at most so many `bodies` in at most so many `frames`, and takes 16 bytes for each in each.
    """
    bodies = whole_number(bodies, "the replay's bodies", 1, 1_000_000)
    frames = whole_number(frames, "the replay's frames", 2, min(1000, _MOST_POSITIONS // bodies))
    simulation = Simulation(model, backend=backend)
    simulation._model.files.add_output(path, "the replay")
    film = _core.View(simulation._batch, simulation._member, bodies, frames)
    film.follow(*caption(model))
    simulation.advance()

    status = json.loads(film.answer("/status").decode(errors="replace"))
    folder = f"/{status['film']}/"
    recording = {
        "status": status | {"film": "replay"},
        "scene": json.loads(film.answer(folder + "scene").decode(errors="replace")),
        "frames": {
            step: base64.b64encode(film.answer(f"{folder}{step}")).decode() for step in status["frames"]
        },
    }
    # Only a "<" can end the element, or change how the rest of it is read.
    text = json.dumps(recording, separators=(",", ":")).replace("<", "\\u003c")
    write_text(path, film.answer("/").decode().replace(_OPENING + "null", _OPENING + text))
