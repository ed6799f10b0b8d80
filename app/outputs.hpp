// Handing results over. Every failure is an OutputError.
#pragma once

#include <cstdio>
#include <functional>
#include <string_view>
#include <vector>

#include "app/run_options.hpp"
#include "app/session.hpp"

namespace starstream::app {

/// Each writes one file, or one text on a standard stream.
using Outputs = std::vector<std::function<void()>>;

/// An output that fails costs no other: all are tried, and then the first failure is thrown.
void write_all(const Outputs& outputs);

/// Writes to standard output or standard error at once.
void print(std::FILE* stream, std::string_view text);

/// Adds the printing of `tags` (whole lines) on standard error, and their writing to --result.
void add_tags(Outputs& outputs, const Session& session, const RunOptions& options, const std::string& tags);

}  // namespace starstream::app
