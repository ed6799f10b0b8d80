"""What `starstream-fit` and `starstream-plot` share. Only they print errors and set a status."""

import argparse
import contextlib
import logging
import math
import signal
import sys
import threading
from collections.abc import Callable, Iterator

from starstream import _core
from starstream.errors import Error


def new_parser(name: str, description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog=name, description=description)
    version = f"{name} {_core.VERSION}, arithmetic version {_core.ARITHMETIC_VERSION}"
    parser.add_argument("--version", action="version", version=version)
    return parser


def finite(word: str) -> float:
    """A flag's real number."""
    if not math.isfinite(float(word)):
        raise argparse.ArgumentTypeError(f"{word} is not finite")
    return float(word)


def stripe_flags(parser: argparse.ArgumentParser) -> None:
    """The flags of `starstream separation` that name a stripe and its model."""
    add = parser.add_argument
    add(
        "-a",
        "--astronomy-parameter-file",
        required=True,
        metavar="FILE",
        help="stripe and model, Lua or text",
    )
    add("-s", "--star-points-file", required=True, metavar="FILE", help="the stars")
    add("-f", "--modfit", action="store_true", help="two-sided magnitude kernel and colour completeness")
    add("-y", "--newbg", action="store_true", help="a broken power law as the background")


class _Once(logging.Filter):
    """A fit would repeat a workunit's warning for every run."""

    def __init__(self) -> None:
        super().__init__()
        self._seen: set[str] = set()

    def filter(self, record: logging.LogRecord) -> bool:
        message = record.getMessage()
        new = message not in self._seen
        self._seen.add(message)
        return new


def _interrupt(*_: object) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    raise KeyboardInterrupt


@contextlib.contextmanager
def _killed_by_a_second_interrupt() -> Iterator[None]:
    """Another KeyboardInterrupt would end the wait for the workers, and Python would abort beneath them."""
    in_main_thread = threading.current_thread() is threading.main_thread()
    with contextlib.ExitStack() as stack:
        if in_main_thread and signal.getsignal(signal.SIGINT) is signal.default_int_handler:
            stack.callback(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, _interrupt))
        yield


def run_program(name: str, work: Callable[[], None], after_interrupt: str = "") -> int:
    """Runs `work`, and returns the exit status."""
    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter("Warning: %(message)s"))
    handler.addFilter(_Once())
    logger = logging.getLogger("starstream")
    logger.addHandler(handler)
    try:
        with _killed_by_a_second_interrupt():
            work()
    except (Error, OSError) as error:
        print(f"{name}: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print(f"{name}: interrupted{after_interrupt and '; '}{after_interrupt}", file=sys.stderr)
        return 130
    finally:
        logger.removeHandler(handler)
    return 0
