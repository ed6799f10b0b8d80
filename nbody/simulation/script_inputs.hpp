// The files that a script reads, which a checkpoint must not outlive.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace starstream::nbody {

/// A file that the script read during the set-up.
struct ScriptInput {
    std::string name;
    std::uint64_t hash = 0;
};

/// The hash of a regular file's bytes. Empty for anything else: reading a pipe would use it up.
[[nodiscard]] std::optional<std::uint64_t> hash_file(const std::string& path);

}  // namespace starstream::nbody
