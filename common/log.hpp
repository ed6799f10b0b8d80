// One-line messages for the user, from any thread.
#pragma once

#include <functional>
#include <string_view>

namespace starstream::log {

enum class Level { detail, note, warning };

using Sink = std::function<void(Level, std::string_view)>;

/// Sends all later messages to `sink` and returns the sink before it. The first sink writes notes
/// and warnings to standard error and drops details.
Sink set_sink(Sink sink);

/// Writes a message to standard error, after "Warning: " if it is one.
void print(Level level, std::string_view message);

void detail(std::string_view message);  ///< shown with --verbose
void note(std::string_view message);
void warning(std::string_view message);

}  // namespace starstream::log
