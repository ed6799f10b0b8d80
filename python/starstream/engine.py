"""Where a job computes. No choice here changes a result."""

from typing import Any

from starstream import _core


class Engine:
    """A set of threads, and a GPU that is opened on first need and then serves job after job.

    The arguments are the program's `--backend`, `--device`, `--platform`, `--nthreads` and `--simd`.
    Under "auto" the CPU takes over from a GPU that is missing or fails; a named back end raises
    DeviceError. Jobs that share an engine take turns, so give each Python thread its own.
    """

    def __init__(
        self,
        backend: str = "auto",
        *,
        device: int | None = None,
        platform: int | None = None,
        threads: int = 0,
        simd: str = "auto",
    ) -> None:
        self._settings = (backend, device, platform, threads, simd)
        self._native = _core.Engine(*self._settings)

    def gpus(self) -> list[int]:
        """The `device` of each GPU that these settings could use. Empty if they mean the CPU."""
        return self._native.gpus()

    def __getstate__(self) -> tuple[Any, ...]:
        return self._settings

    def __setstate__(self, settings: tuple[Any, ...]) -> None:
        self._settings = settings
        self._native = _core.Engine(*settings)


def as_engine(backend: str | Engine) -> Engine:
    """An engine as it is, or a new one for a back end's name."""
    return backend if isinstance(backend, Engine) else Engine(backend)
