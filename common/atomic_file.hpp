// Files that appear whole or not at all. Every failure is an OutputError that names the file.
#pragma once

#include <chrono>
#include <cstdio>
#include <string>
#include <string_view>

#include "common/error.hpp"
#include "common/file_system.hpp"

namespace starstream {

inline constexpr const char* partial_suffix = ".partial";

/// Another thread or process is writing the file.
struct FileBusy : OutputError {
    using OutputError::OutputError;
};

/// Writes to `path` + ".partial", and renames that over `path` on commit(). A symbolic link is
/// followed, and a device or pipe (/dev/stdout, /dev/null) is written directly. A path has one such
/// writer at a time, among all processes.
class AtomicFile {
public:
    /// Throws FileBusy if another writer has not finished after `patience`.
    explicit AtomicFile(std::string path, std::chrono::seconds patience = std::chrono::seconds(30));
    /// Without a commit, leaves `path` as it was.
    ~AtomicFile();
    AtomicFile(const AtomicFile&) = delete;
    AtomicFile& operator=(const AtomicFile&) = delete;

    /// Buffered, so small pieces are cheap.
    void write(std::string_view bytes);

    /// Syncs the bytes to the disk and gives them their name. The file that had the name is
    /// renamed to `backup`, unless that is empty.
    void commit(const std::string& backup = {});

private:
    [[nodiscard]] bool create_partial();
    void close() noexcept;
    [[noreturn]] void fail() const;

    std::string path_;
    std::string target_;   ///< path_ with links followed
    std::string partial_;  ///< empty if the target is written directly, and after the commit
    std::FILE* file_ = nullptr;
};

void write_file_atomically(const std::string& path, std::string_view bytes);

/// Throws unless an AtomicFile could be made at `path`, and changes nothing. Call it before long work.
void check_writable(const std::string& path);

}  // namespace starstream
