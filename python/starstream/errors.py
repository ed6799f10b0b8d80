"""What the package raises. Each message names the file, line or value at fault."""


class Error(Exception):
    """The base of the others."""


class InputError(Error, ValueError):
    """A file or value is missing or faulty."""


class ScriptError(InputError):
    """A Lua script failed, or what it returned is refused."""


class FileConflictError(InputError):
    """An output would replace an input or another output, or an input changed while it was in use."""


class DivergenceError(Error):
    """A body's position or velocity has ceased to be finite."""


class OutputError(Error, OSError):
    """A file cannot be written."""


class DeviceError(Error, RuntimeError):
    """A named back end cannot run, or its GPU failed."""
