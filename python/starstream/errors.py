"""What the package raises. Each message names the file, line or value at fault."""


class Error(Exception):
    """The base of the others."""


class InputError(Error, ValueError):
    """A file or value is missing or faulty."""


class ScriptError(InputError):
    """A Lua script failed, or what it returned is refused."""


class OutputError(Error, OSError):
    """A file cannot be written."""


class DeviceError(Error, RuntimeError):
    """A named back end cannot run, or its GPU failed."""
