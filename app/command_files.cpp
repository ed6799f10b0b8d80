#include "app/command_files.hpp"

#include <fmt/core.h>

#include "checkpoint/slots.hpp"
#include "common/file_system.hpp"
#include "common/text_input.hpp"

namespace starstream::app {

CommandFiles::CommandFiles(const Session& session) : session_(session) {
    guard_->reserve(standard_output_path, "standard output");
    guard_->reserve(standard_error_path, "standard error");
}

FileBytes CommandFiles::read(const std::string& name, const std::string& flag, std::size_t max_bytes) const {
    return guard_->read(session_.resolve(name), flag, max_bytes);
}

void CommandFiles::protect(const std::string& name, const std::string& flag) const {
    guard_->protect(session_.resolve(name), flag);
}

void CommandFiles::add_output(const std::string& name, const std::string& flag) const {
    const std::string path = session_.resolve(name);
    guard_->add_output(path, flag);
    if (checkpoint::is_checkpoint_file(path))
        throw FileConflict(fmt::format("{} names {}, which is a run's checkpoint", flag, quote(name)));
}

}  // namespace starstream::app
