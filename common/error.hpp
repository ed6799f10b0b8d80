// What the libraries throw. Only the driver turns an error into a message and an exit status.
#pragma once

#include <stdexcept>

namespace starstream {

struct Error : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// A file or value that the user gave is missing or faulty. The message names it, the line and the cause.
struct InputError : Error {
    using Error::Error;
};

/// A Lua script failed, or what it returned is refused.
struct ScriptError : InputError {
    using InputError::InputError;
};

/// A file cannot be written. The message names it.
struct OutputError : Error {
    using Error::Error;
};

/// A GPU or its driver failed. The same work can go on elsewhere.
struct DeviceError : Error {
    using Error::Error;
};

}  // namespace starstream
