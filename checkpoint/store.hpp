#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

#include "checkpoint/job.hpp"

namespace starstream::checkpoint {

/// What to do with a checkpoint of another arithmetic version. To go on from it saves the work, and
/// ends in bits that no other host reproduces.
enum class OtherArithmetic { resume, refuse };

/// A run's checkpoint, and the one before it at the same path with ".previous" added.
class Store {
public:
    Store(const std::string& path, std::string application);

    [[nodiscard]] const std::string& path() const { return paths_.front(); }

    /// The recipe of the newest intact checkpoint of this application, whatever its identity.
    [[nodiscard]] std::optional<std::string> recipe() const;

    /// Restores `job` from the newest checkpoint that is its own and intact, and returns whether
    /// there was one. Logs one line if there is any file: what it resumed from, and why not from another.
    bool resume(Job& job, OtherArithmetic other_arithmetic);

    /// Throws OutputError, leaving the older checkpoints usable, if the file cannot be written.
    void save(Job& job, const std::string& recipe);

    /// Removes the job's checkpoints and damaged ones. Another run's stay, as does a file of another kind.
    void remove(const Job& job) const;

private:
    std::array<std::string, 2> paths_;  ///< newest first
    std::string application_;
    bool only_previous_is_good_ = false;
};

}  // namespace starstream::checkpoint
