// The driver's use of the operating system: signals, priority and the terminal.
#pragma once

namespace starstream::app {

/// From now on Ctrl-C, SIGTERM and SIGHUP only set stop_signal(). Another one, over a second after
/// the first, ends the process at once.
void catch_stop_signals();

/// The signal's number, or 0 if none has come.
[[nodiscard]] int stop_signal();

/// Makes a write past the process's file size limit fail like one to a full disk.
void survive_file_size_limit();

/// Sets the priority of this thread and of those that it starts, from 0 (lowest) to 4. Returns false
/// if the system refuses, as it does an ordinary user's rise.
bool set_process_priority(int level);

[[nodiscard]] bool standard_error_is_terminal();

}  // namespace starstream::app
