// Files that appear whole or not at all. Every failure is an OutputError that names the file.
#pragma once

#include <cstdio>
#include <string>
#include <string_view>

namespace starstream {

/// Writes to `path` + ".partial", and renames that over `path` on commit(). A symbolic link is
/// followed, and a device or pipe (/dev/stdout, /dev/null) is written directly.
class AtomicFile {
public:
    explicit AtomicFile(std::string path);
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
    [[noreturn]] void fail() const;

    std::string path_;
    std::string target_;   ///< path_ with links followed
    std::string partial_;  ///< empty if the target is written directly, and after the commit
    std::FILE* file_ = nullptr;
};

void write_file_atomically(const std::string& path, std::string_view bytes);

/// Throws unless an AtomicFile could be made at `path`, and changes nothing. Call it before long work.
void check_writable(const std::string& path);

/// Removes what a writer of `path` left if it was killed before its commit.
void remove_partial_file(const std::string& path);

}  // namespace starstream
