#include "common/atomic_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <system_error>
#include <thread>
#include <utility>

namespace starstream {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void cannot_write(const std::string& path, int error) {
    throw OutputError(fmt::format("cannot write {}: {}", path, std::generic_category().message(error)));
}

/// A rename could replace a write-protected file, but its owner does not expect that.
void refuse_protected(const std::string& path) {
    std::error_code absent;
    if (path.empty()) cannot_write("a file with an empty name", ENOENT);
    if (fs::is_directory(path, absent)) cannot_write(path, EISDIR);
    if (access(path.c_str(), W_OK) != 0 && errno != ENOENT) cannot_write(path, errno);
}

/// Whether this descriptor now holds the lock on the file that has that name. A lock ends with its
/// process, which tells a killed writer's file from a live one's. Some file systems have no locks.
bool lock(int descriptor, const std::string& name) {
    if (flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) return false;
    struct stat opened = {};
    struct stat named = {};
    return fstat(descriptor, &opened) == 0 && lstat(name.c_str(), &named) == 0 &&
           opened.st_ino == named.st_ino;
}

/// Removes what a killed writer left. Returns an error number, or 0 also if a live one has the file.
int remove_abandoned(const std::string& partial) {
    const int descriptor = open(partial.c_str(), O_WRONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0 && errno == ENOENT) return 0;
    const bool abandoned = descriptor < 0 || lock(descriptor, partial);
    const int error = abandoned && unlink(partial.c_str()) != 0 && errno != ENOENT ? errno : 0;
    if (descriptor >= 0) close(descriptor);
    return error;
}

}  // namespace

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

AtomicFile::AtomicFile(std::string path, std::chrono::seconds patience)
    : path_(std::move(path)), target_(rename_target(path_)) {
    refuse_protected(path_);
    if (target_.empty()) {
        file_ = std::fopen(path_.c_str(), "ab");
        if (file_ == nullptr) fail();
        return;
    }
    const auto deadline = std::chrono::steady_clock::now() + patience;
    while (!create_partial()) {
        if (std::chrono::steady_clock::now() >= deadline)
            throw FileBusy(fmt::format("cannot write {}: something else is writing it", path_));
        std::this_thread::sleep_for(std::chrono::milliseconds(5));
    }
}

AtomicFile::~AtomicFile() { close(); }

bool AtomicFile::create_partial() {
    const std::string partial = target_ + partial_suffix;
    if (const int error = remove_abandoned(partial); error != 0) cannot_write(path_, error);
    file_ = std::fopen(partial.c_str(), "wbxe");
    if (file_ == nullptr && errno != EEXIST) fail();
    if (file_ != nullptr && lock(fileno(file_), partial)) {
        partial_ = partial;
        return true;
    }
    close();
    return false;
}

// The name goes before the lock does, since the next writer takes the same name.
void AtomicFile::close() noexcept {
    if (!partial_.empty()) std::remove(partial_.c_str());
    if (file_ != nullptr) std::fclose(std::exchange(file_, nullptr));
}

void AtomicFile::write(std::string_view bytes) {
    if (!bytes.empty() && std::fwrite(bytes.data(), 1, bytes.size(), file_) != bytes.size()) fail();
}

void AtomicFile::commit(const std::string& backup) {
    if (std::fflush(file_) != 0) fail();
    // EINVAL: a pipe, a device or a file system that has nothing to sync.
    if (fsync(fileno(file_)) != 0 && errno != EINVAL) fail();
    if (partial_.empty()) return close();

    std::error_code ignored;
    if (const fs::file_status old = fs::status(target_, ignored); fs::exists(old)) {
        fs::permissions(partial_, old.permissions(), ignored);
        if (!backup.empty() && std::rename(target_.c_str(), backup.c_str()) != 0) fail();
    }
    if (std::rename(partial_.c_str(), target_.c_str()) != 0) fail();
    partial_.clear();
    close();
}

void AtomicFile::fail() const { cannot_write(path_, errno); }

void write_file_atomically(const std::string& path, std::string_view bytes) {
    AtomicFile file(path);
    file.write(bytes);
    file.commit();
}

void check_writable(const std::string& path) {
    refuse_protected(path);
    const std::string target = rename_target(path);
    if (target.empty()) return;  // to open and close a pipe would end its reader's input

    // A trial would cost whatever has the temporary file's name, which may yet turn out to be an input.
    const fs::path partial = target + partial_suffix;
    std::error_code error;
    const fs::file_status status = fs::symlink_status(partial, error);
    if (fs::is_directory(status)) cannot_write(partial.string(), EISDIR);
    if (!fs::status_known(status)) cannot_write(path, error.value());
    if (fs::exists(status)) {
        if (access((partial.parent_path() / ".").c_str(), W_OK | X_OK) != 0) cannot_write(path, errno);
    } else {
        const AtomicFile trial(path);
    }
}

}  // namespace starstream
