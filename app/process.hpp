// The driver's use of the operating system: signals, priority and the terminal.
#pragma once

namespace starstream::app {

inline constexpr const char* standard_output_path = "/dev/stdout";
inline constexpr const char* standard_error_path = "/dev/stderr";

/// From now on Ctrl-C, SIGTERM and SIGHUP only set stop_signal(). Another one, over a second after
/// the first, ends the process at once.
void catch_stop_signals();

/// The signal's number, or 0 if none has come.
[[nodiscard]] int stop_signal();

/// Makes a write fail like one to a full disk if it passes the process's file size limit, or goes to a
/// pipe without a reader or to a standard stream that was closed.
void survive_failed_writes();

/// Sets the priority of this thread and of those that it starts, from 0 (lowest) to 4. Returns false
/// if the system refuses, as it does an ordinary user's rise.
bool set_process_priority(int level);

[[nodiscard]] bool standard_error_is_terminal();

}  // namespace starstream::app
