#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <system_error>

#include "common/file_system.hpp"

namespace starstream {
namespace {

namespace fs = std::filesystem;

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
int remove_abandoned(const std::string& path) {
    const int descriptor = open(path.c_str(), O_WRONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0 && errno == ENOENT) return 0;
    const bool abandoned = descriptor < 0 || lock(descriptor, path);
    const int error = abandoned && unlink(path.c_str()) != 0 && errno != ENOENT ? errno : 0;
    if (descriptor >= 0) close(descriptor);
    return error;
}

}  // namespace

bool is_device_or_pipe(const std::string& path) {
    std::error_code absent;
    return fs::is_other(path, absent);
}

std::string rename_target(const std::string& path) {
    if (is_device_or_pipe(path)) return {};
    std::error_code absent;
    fs::path target = path;
    constexpr int most_links = 40;  // as in the kernel; opening the file reports a loop
    for (int i = 0; i < most_links && fs::is_symlink(target, absent); ++i) {
        // /dev/stdout leads through /proc to the file that the shell has open.
        if (fs::canonical(target.parent_path(), absent).string().starts_with("/proc/")) return {};
        target = target.parent_path() / fs::read_symlink(target, absent);
    }
    return target.string();
}

std::string place_of(const std::string& path) {
    const std::string target = rename_target(path);
    std::error_code unreachable;
    const fs::path whole = fs::absolute(target.empty() ? path : target, unreachable);
    const fs::path place = fs::weakly_canonical(whole, unreachable);
    return (unreachable ? whole.lexically_normal() : place).string();
}

bool may_write(const std::string& path) { return access(path.c_str(), W_OK) == 0; }

std::FILE* open_directly(const std::string& path) { return std::fopen(path.c_str(), "ab"); }

std::FILE* claim_file(const std::string& path) {
    if (const int error = remove_abandoned(path); error != 0) {
        errno = error;
        return nullptr;
    }
    std::FILE* const file = std::fopen(path.c_str(), "wbxe");
    if (file == nullptr || lock(fileno(file), path)) return file;
    std::fclose(file);
    errno = EEXIST;
    return nullptr;
}

// EINVAL: a pipe, a device or a file system that has nothing to sync.
bool sync_file(std::FILE* file) { return fsync(fileno(file)) == 0 || errno == EINVAL; }

bool replace_file(const std::string& from, const std::string& to) {
    return std::rename(from.c_str(), to.c_str()) == 0;
}

std::FILE* open_temporary_file() { return std::tmpfile(); }

}  // namespace starstream
