// The driver's use of the operating system: signals, priority and the standard streams. What differs between
// systems is in process_linux.cpp and process_windows.cpp.
#pragma once

#include <cstdio>
#include <functional>
#include <string>

namespace starstream::app {

/// From now on Ctrl-C, SIGTERM and SIGHUP, or on Windows Ctrl-Break and the closing of the console, only set
/// stop_signal(). Another one, over a second after the first, ends the process at once.
void catch_stop_signals();

/// For the system's handler. Returns whether the process is to end at once.
[[nodiscard]] bool note_stop_signal(int signal);

/// The signal's number, or 0 if none has come.
[[nodiscard]] int stop_signal();

/// Makes every stream carry its bytes unchanged. A write then fails like one to a full disk if it passes the
/// process's file size limit, or goes to a pipe without a reader.
void prepare_streams();

/// All that `print` writes to the stream that it is given.
[[nodiscard]] std::string captured(const std::function<void(std::FILE*)>& print);

/// From 0 (lowest) to 4, for this thread and those that it starts; on Windows, for all. Returns false if the
/// system refuses, as Linux does an ordinary user's rise.
bool set_process_priority(int level);

/// Whether it is a screen that understands escape sequences.
[[nodiscard]] bool standard_error_is_terminal();

}  // namespace starstream::app
