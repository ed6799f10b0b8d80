#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>

#include "common/file_guard.hpp"

namespace starstream::lua {

/// How a script reaches files. Each that it opens is declared to a FileGuard.
struct FileAccess {
    /// Null gives each run a guard of its own.
    std::shared_ptr<FileGuard> files{};

    /// Give the path for a file name that the script reads or writes, or throw InputError to refuse
    /// it. Where one is unset, a name is its own path.
    std::function<std::string(const std::string&)> input_path{};
    std::function<std::string(const std::string&)> output_path{};

    /// Told of each environment variable that the script reads, and of each read from standard input
    /// or from a command.
    std::function<void(const std::string& name)> on_variable{};
    std::function<void()> on_stream{};

    static constexpr const char* role = "the script";
    static constexpr std::size_t max_input_bytes = std::size_t{4} << 30;

    /// Throws InputError if the file cannot be read.
    [[nodiscard]] FileBytes read_input(const std::string& name) const;

    /// Declares a file that the script will write from its start, or remove, and returns its path.
    /// The script may read it afterwards.
    [[nodiscard]] std::string claim_output(const std::string& name) const;

    /// The same for a file whose present contents stay in it, and which the script so may not read.
    [[nodiscard]] std::string claim_addition(const std::string& name) const;
};

}  // namespace starstream::lua
