#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "checkpoint/container.hpp"
#include "checkpoint/resumable.hpp"
#include "common/file_guard.hpp"

namespace starstream::checkpoint {

/// What to do with a checkpoint of another arithmetic version. To go on from it saves the work, and
/// ends in bits that no other host reproduces.
enum class OtherArithmetic { resume, refuse };

/// One run's checkpoints, among those of all runs that were given the same path. A run keeps its newest
/// in a slot, which is that path or the path with ".run2", ".run3" ... added, and the one before it
/// under the slot's name with ".previous" added. It replaces and removes only damaged checkpoints and
/// its own: those that it wrote, resumed from or was told to give up.
class Store {
public:
    /// Declares its files to `files`, and so throws FileConflict if `path` has another use.
    Store(std::string path, std::string application,
          std::shared_ptr<FileGuard> files = std::make_shared<FileGuard>());

    /// The slot in use.
    [[nodiscard]] const std::string& path() const { return slot_; }

    /// The invocations of this application's intact checkpoints, newest first, whatever their identities.
    [[nodiscard]] std::vector<std::string> invocations() const;

    /// Restores `job` from the newest checkpoint that is its own and intact, and returns whether
    /// there was one. Logs one line if there is any file: what it resumed from, and why not from another.
    bool resume(Resumable& job, OtherArithmetic other_arithmetic);

    /// In place of resume(): leaves the job as it is, and lets its earlier checkpoints be replaced.
    void give_up_earlier(const Resumable& job);

    /// Throws OutputError, leaving the older checkpoints usable, if the file cannot be written.
    void save(Resumable& job, const std::string& invocation);

    void remove();

private:
    struct Owned {
        std::string mark;  ///< tells this file from one that another run has since put in its place
        bool damaged = false;
    };
    struct Found {
        std::string path;
        Contents contents;
        std::string mark;
    };

    /// Empty if no file is there. Throws CheckpointError for all but an intact one, and owns a damaged one.
    [[nodiscard]] std::optional<Found> examine(const std::string& path);
    [[nodiscard]] bool has_identity(const Found& found, const Resumable& job) const;
    bool own_if_earlier(const std::string& path, const Resumable& job, OtherArithmetic other_arithmetic);
    void take_over(const Found& found, const std::string& slot, Resumable& job);

    [[nodiscard]] bool owns(const std::string& path) const;
    [[nodiscard]] bool is_free(const std::string& slot) const;
    void declare(const std::string& slot) const;
    [[nodiscard]] bool save_in(const std::string& slot, const std::string& bytes);
    void clear(const std::string& slot);

    std::string first_slot_;
    std::string slot_;
    std::string application_;
    std::shared_ptr<FileGuard> files_;
    std::map<std::string, Owned> owned_;  ///< by path
};

}  // namespace starstream::checkpoint
