// The files of a run, or of a whole fit: no output may replace an input or another output.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "common/error.hpp"

namespace starstream {

/// Two uses of one file exclude each other. The fault is the whole command's and not one model's, so
/// this is no InputError, and a script cannot catch it.
struct FileConflict : Error {
    using Error::Error;
};

using FileBytes = std::shared_ptr<const std::string>;

/// The digest of a file that is missing or unreadable.
inline constexpr std::uint64_t no_file = 0;

/// XXH3-64 of the XXH3-64 of each MiB. Checkpoints and fit journals store it, so it never changes.
[[nodiscard]] std::uint64_t file_digest(std::string_view bytes);

struct InputFile {
    std::string path;  ///< as it was given
    std::string role;
    std::uint64_t digest = no_file;
    FileBytes bytes{};  ///< null unless the file is pinned and readable
};

/// Every file is declared here before it is read or written. A `role`, such as "-o", names the use in
/// messages. Whichever of two conflicting uses comes second throws FileConflict, by any spelling and
/// through any link. One role may write a file again, and a device or pipe takes any number of uses.
/// All threads may share a guard.
class FileGuard {
public:
    /// A pinned file is read from the disk once, and a missing one stays missing. A file that is not
    /// pinned is read each time, and is a FileConflict if it has changed.
    enum class Pin { pipes, all };

    explicit FileGuard(Pin pin = Pin::pipes) : pin_(pin) {}

    /// Declares an input, and records its digest or its absence. Throws InputError, naming the file,
    /// if it is unreadable or over `max_bytes`.
    [[nodiscard]] FileBytes read(const std::string& path, const std::string& role, std::size_t max_bytes);

    /// Declares an input that is read in some other way, and so gets no digest.
    void protect(const std::string& path, const std::string& role);

    /// Declares an output and its ".partial". Throws OutputError unless it could be written.
    void add_output(const std::string& path, const std::string& role);

    /// The same for a file that need not be writable.
    void reserve(const std::string& path, const std::string& role);

    /// Says that a declared output holds only what `reader` itself has put there. That role may then
    /// read it, and it is no input.
    void allow_reading_back(const std::string& path, const std::string& reader);
    [[nodiscard]] bool may_read_back(const std::string& path, const std::string& reader) const;

    /// All that read() was asked for, sorted by path.
    [[nodiscard]] std::vector<InputFile> inputs() const;

    /// Empty unless `path` is among the inputs().
    [[nodiscard]] std::optional<std::uint64_t> digest(const std::string& path) const;

    /// Pins what another process has read, or with null `bytes` what it found missing.
    void pin(const std::string& path, const std::string& role, FileBytes bytes);

    /// The last parts of the names of all that is in `folder` or is declared, less any ".partial".
    /// Of a long series of outputs in that folder, only those of these names can be in conflict.
    [[nodiscard]] std::set<std::string> names_in_use(const std::string& folder) const;

private:
    struct Use {
        std::string path;      ///< as it was given
        bool partial = false;  ///< the file is not `path`, but its ".partial"
        bool direct = false;   ///< it is written through an open descriptor, which replaces nothing
    };
    using Uses = std::map<std::string, std::map<std::string, Use>>;  ///< by role, then by place

    struct Record {
        InputFile file;
        std::string failure;  ///< why it cannot be read
        bool pinned = false;
    };

    static void refuse_conflict(const Uses& others, const std::string& role, const std::string& place,
                                const Use& use, bool same_role_may);
    void declare_input(const std::string& path, const std::string& role);
    [[nodiscard]] Record load(const std::string& path, const std::string& role, std::size_t max_bytes) const;

    Pin pin_;
    mutable std::mutex mutex_;
    Uses inputs_;
    Uses outputs_;
    std::set<std::pair<std::string, std::string>> read_back_;  ///< place and reader
    std::map<std::string, Record> records_;                    ///< by path
};

}  // namespace starstream
