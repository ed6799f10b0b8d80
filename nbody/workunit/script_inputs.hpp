// The files that a script reads, which a checkpoint must not outlive.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "nbody/workunit/workunit.hpp"

namespace starstream::nbody {

/// A file that the script read, or looked for in vain. A name that starts with a zero byte is no file's:
/// what follows is an environment variable's, and that byte alone stands for a stream.
struct ScriptInput {
    std::string name;
    std::uint64_t hash = no_file;  ///< its file_digest()
};

/// Watches what a script reads, in all its states. The identity cannot cover these files, since only
/// running the script reveals their names.
class ScriptInputs {
public:
    /// Changes `script` so that it and its later copies report here, and gives it a guard if it has none.
    explicit ScriptInputs(Script& script);

    /// In the order of first reading.
    [[nodiscard]] std::vector<ScriptInput> list() const;

    /// Reads each file again, as the script's input. Throws CheckpointError at the first that differs.
    void check(const std::vector<ScriptInput>& stored) const;

private:
    using NameAndPath = std::pair<std::string, std::string>;

    void check_file(const ScriptInput& input) const;

    std::shared_ptr<std::vector<NameAndPath>> read_;  ///< shared, since a Lua potential may outlive this
    lua::FileAccess access_;
};

}  // namespace starstream::nbody
