// Exit statuses. A command returns on success and throws otherwise; run_program() prints the message.
#pragma once

#include <string>

#include "common/error.hpp"

namespace starstream::app {

/// The numbers are the original N-body program's. Separation has `refused` in place of all but `device`.
enum class Status {
    success = 0,
    refused = 1,         ///< InputError, and any error not named below
    output = 5,          ///< OutputError
    device = 7,          ///< DeviceError
    nothing_to_do = 12,  ///< no result asked for; neither script nor checkpoint
    script = 13,         ///< ScriptError
    lua_potential = 14,
    histogram = 15,
};

/// A failure whose status does not follow from an error's type.
struct Failure : Error {
    Failure(Status exit_status, const std::string& message) : Error(message), status(exit_status) {}
    Status status;
};

/// Ends the program early and without a message. It is no std::exception, so that it unwinds
/// through a command's handlers.
struct Stop {
    enum class Cause {
        answered,   ///< --help or the like has been printed
        signal,     ///< Ctrl-C, SIGTERM or SIGHUP
        quit,       ///< the BOINC client will start the task again
        postponed,  ///< the same, once Session::finish() has asked it to
        abort,      ///< the BOINC client gave the task up
    };
    Cause cause;
    int signal = 0;
};

}  // namespace starstream::app
