#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include "app/session.hpp"
#include "common/file_guard.hpp"

namespace starstream::app {

/// A command's FileGuard, for the logical names that its flags give. A file that standard output or
/// standard error is sent to counts as an output.
class CommandFiles {
public:
    explicit CommandFiles(const Session& session);

    [[nodiscard]] const std::shared_ptr<FileGuard>& guard() const { return guard_; }

    [[nodiscard]] FileBytes read(const std::string& name, const std::string& flag,
                                 std::size_t max_bytes) const;
    void protect(const std::string& name, const std::string& flag) const;

    /// Refuses an output that cannot be written, has another use, or is some run's checkpoint.
    void add_output(const std::string& name, const std::string& flag) const;

private:
    const Session& session_;
    std::shared_ptr<FileGuard> guard_ = std::make_shared<FileGuard>();
};

}  // namespace starstream::app
