#include "common/atomic_file.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <system_error>
#include <utility>

#include "common/error.hpp"

namespace starstream {
namespace {

namespace fs = std::filesystem;

constexpr const char* partial_suffix = ".partial";

[[noreturn]] void cannot_write(const std::string& path, int error) {
    throw OutputError(fmt::format("cannot write {}: {}", path, std::generic_category().message(error)));
}

/// The name that a rename must replace. Empty for what has none: a device, a pipe or a descriptor.
std::string rename_target(const std::string& path) {
    std::error_code absent;
    if (fs::is_other(path, absent)) return {};
    fs::path target = path;
    constexpr int most_links = 40;  // as in the kernel; opening the file reports a loop
    for (int i = 0; i < most_links && fs::is_symlink(target, absent); ++i) {
        // /dev/stdout leads through /proc to the file that the shell has open.
        if (fs::canonical(target.parent_path(), absent).string().starts_with("/proc/")) return {};
        target = target.parent_path() / fs::read_symlink(target, absent);
    }
    return target.string();
}

/// A rename could replace a write-protected file, but its owner does not expect that.
void refuse_protected(const std::string& path) {
    std::error_code absent;
    if (path.empty()) cannot_write("a file with an empty name", ENOENT);
    if (fs::is_directory(path, absent)) cannot_write(path, EISDIR);
    if (access(path.c_str(), W_OK) != 0 && errno != ENOENT) cannot_write(path, errno);
}

}  // namespace

AtomicFile::AtomicFile(std::string path) : path_(std::move(path)), target_(rename_target(path_)) {
    refuse_protected(path_);
    if (target_.empty()) {
        file_ = std::fopen(path_.c_str(), "ab");
    } else {
        partial_ = target_ + partial_suffix;
        std::remove(partial_.c_str());
        file_ = std::fopen(partial_.c_str(), "wbx");
    }
    if (file_ == nullptr) fail();
}

AtomicFile::~AtomicFile() {
    if (file_ != nullptr) std::fclose(file_);
    if (!partial_.empty()) std::remove(partial_.c_str());
}

void AtomicFile::write(std::string_view bytes) {
    if (!bytes.empty() && std::fwrite(bytes.data(), 1, bytes.size(), file_) != bytes.size()) fail();
}

void AtomicFile::commit(const std::string& backup) {
    if (std::fflush(file_) != 0) fail();
    // EINVAL: a pipe, a device or a file system that has nothing to sync.
    if (fsync(fileno(file_)) != 0 && errno != EINVAL) fail();
    if (std::fclose(std::exchange(file_, nullptr)) != 0) fail();
    if (partial_.empty()) return;

    std::error_code ignored;
    if (const fs::file_status old = fs::status(target_, ignored); fs::exists(old)) {
        fs::permissions(partial_, old.permissions(), ignored);
        if (!backup.empty() && std::rename(target_.c_str(), backup.c_str()) != 0) fail();
    }
    if (std::rename(partial_.c_str(), target_.c_str()) != 0) fail();
    partial_.clear();
}

void AtomicFile::fail() const { cannot_write(path_, errno); }

void write_file_atomically(const std::string& path, std::string_view bytes) {
    AtomicFile file(path);
    file.write(bytes);
    file.commit();
}

void check_writable(const std::string& path) {
    if (rename_target(path).empty()) {
        refuse_protected(path);  // to open and close a pipe would end its reader's input
    } else {
        const AtomicFile trial(path);
    }
}

void remove_partial_file(const std::string& path) {
    if (const std::string target = rename_target(path); !target.empty()) {
        std::remove((target + partial_suffix).c_str());
    }
}

}  // namespace starstream
