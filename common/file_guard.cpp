#include "common/file_guard.hpp"

#include <fmt/core.h>
#include <xxhash.h>

#include <filesystem>
#include <system_error>
#include <utility>

#include "common/atomic_file.hpp"
#include "common/path.hpp"
#include "common/text_input.hpp"

namespace starstream {

namespace fs = std::filesystem;

std::uint64_t file_digest(std::string_view bytes) {
    constexpr std::size_t block_bytes = std::size_t{1} << 20;
    std::vector<std::uint64_t> hashes;
    for (std::size_t start = 0; start < bytes.size(); start += block_bytes) {
        const std::string_view block = bytes.substr(start, block_bytes);
        hashes.push_back(XXH3_64bits(block.data(), block.size()));
    }
    return XXH3_64bits(hashes.data(), hashes.size() * sizeof(std::uint64_t));
}

void FileGuard::refuse_conflict(const Uses& others, const std::string& role, const std::string& place,
                                const Use& use, bool same_role_may) {
    for (const auto& [other_role, uses] : others) {
        if (same_role_may && other_role == role) continue;
        for (const auto& [other_place, other] : uses) {
            if (use.direct && other.direct) continue;
            std::error_code absent;
            if (other_place != place && !fs::equivalent(as_path(other_place), as_path(place), absent))
                continue;
            if (use.partial || other.partial) {
                const auto& [named, written] = use.partial ? std::tie(other, use) : std::tie(use, other);
                throw FileConflict(fmt::format("{} names {}, which {} needs as its temporary file for {}",
                                               use.partial ? other_role : role, quote(named.path),
                                               use.partial ? role : other_role, quote(written.path)));
            }
            throw FileConflict(fmt::format("{} and {} both name {}{}, which would be overwritten", other_role,
                                           role, quote(other.path),
                                           other.path == use.path ? "" : " (as " + quote(use.path) + ")"));
        }
    }
}

// What is not there cannot be lost.
void FileGuard::declare_input(const std::string& path, const std::string& role) {
    std::error_code absent;
    if (!fs::is_regular_file(as_path(path), absent)) return;
    const std::string place = place_of(path);
    refuse_conflict(outputs_, role, place, {path}, false);
    inputs_[role].try_emplace(place, Use{path});
}

FileGuard::Record FileGuard::load(const std::string& path, const std::string& role,
                                  std::size_t max_bytes) const {
    Record record{{path, role}, {}, pin_ == Pin::all || is_device_or_pipe(path)};
    try {
        record.file.bytes = std::make_shared<const std::string>(read_file(path, max_bytes));
        record.file.digest = file_digest(*record.file.bytes);
    } catch (const InputError& error) {
        record.failure = error.what();
    }
    return record;
}

FileBytes FileGuard::read(const std::string& path, const std::string& role, std::size_t max_bytes) {
    if (may_read_back(path, role)) return std::make_shared<const std::string>(read_file(path, max_bytes));

    const std::scoped_lock lock(mutex_);
    const auto known = records_.find(path);
    const bool pinned = known != records_.end() && known->second.pinned;
    if (!pinned) declare_input(path, role);
    const Record record = pinned ? known->second : load(path, role, max_bytes);
    if (known == records_.end()) {
        Record& kept = records_[path] = record;
        if (!kept.pinned) kept.file.bytes = nullptr;
    } else if (known->second.file.digest != record.file.digest) {
        throw FileConflict(fmt::format("{}, which {} reads, has changed during the run", quote(path), role));
    }
    if (!record.file.bytes) throw InputError(record.failure);
    return record.file.bytes;
}

void FileGuard::protect(const std::string& path, const std::string& role) {
    const std::scoped_lock lock(mutex_);
    declare_input(path, role);
}

void FileGuard::add_output(const std::string& path, const std::string& role) {
    reserve(path, role);
    check_writable(path);
}

void FileGuard::reserve(const std::string& path, const std::string& role) {
    if (path.empty() || is_device_or_pipe(path)) return;
    const bool direct = rename_target(path).empty();
    const std::string place = place_of(path);
    std::map<std::string, Use> uses = {{place, {path, false, direct}}};
    if (!direct) uses[place + partial_suffix] = {path, true};

    const std::scoped_lock lock(mutex_);
    for (const auto& [each_place, use] : uses) {
        refuse_conflict(inputs_, role, each_place, use, false);
        refuse_conflict(outputs_, role, each_place, use, true);
    }
    outputs_[role].merge(uses);
}

void FileGuard::allow_reading_back(const std::string& path, const std::string& reader) {
    if (is_device_or_pipe(path)) return;
    const std::string place = place_of(path);
    const std::scoped_lock lock(mutex_);
    read_back_.emplace(place, reader);
    // A script may look for a file, find none, and make it.
    std::erase_if(records_, [&](const auto& entry) {
        return entry.second.file.digest == no_file && place_of(entry.first) == place;
    });
}

bool FileGuard::may_read_back(const std::string& path, const std::string& reader) const {
    const std::scoped_lock lock(mutex_);
    return !read_back_.empty() && read_back_.contains({place_of(path), reader});
}

std::vector<InputFile> FileGuard::inputs() const {
    const std::scoped_lock lock(mutex_);
    std::vector<InputFile> files;
    files.reserve(records_.size());
    for (const auto& [path, record] : records_) files.push_back(record.file);
    return files;
}

std::optional<std::uint64_t> FileGuard::digest(const std::string& path) const {
    const std::scoped_lock lock(mutex_);
    const auto known = records_.find(path);
    return known == records_.end() ? std::nullopt : std::optional(known->second.file.digest);
}

void FileGuard::pin(const std::string& path, const std::string& role, FileBytes bytes) {
    const std::uint64_t digest = bytes ? file_digest(*bytes) : no_file;
    const std::scoped_lock lock(mutex_);
    declare_input(path, role);
    records_[path] = {{path, role, digest, std::move(bytes)}, fmt::format("cannot read {}", path), true};
}

std::set<std::string> FileGuard::names_in_use(const std::string& folder) const {
    std::set<std::string> names;
    const auto add = [&names](const fs::path& path) {
        names.insert((path.extension().string() == partial_suffix ? path.stem() : path.filename()).string());
    };
    std::error_code unlisted;
    for (const auto& entry : fs::directory_iterator(as_path(folder.empty() ? "." : folder), unlisted))
        add(entry.path());
    const std::scoped_lock lock(mutex_);
    for (const auto& [role, uses] : outputs_) {
        for (const auto& [place, use] : uses) add(as_path(place));
    }
    return names;
}

}  // namespace starstream
