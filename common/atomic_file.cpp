#include "common/atomic_file.hpp"
#include "common/path.hpp"

#include <fmt/core.h>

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
    if (fs::is_directory(as_path(path), absent)) cannot_write(path, EISDIR);
    if (!may_write(path) && errno != ENOENT) cannot_write(path, errno);
}

}  // namespace

AtomicFile::AtomicFile(std::string path, std::chrono::seconds patience)
    : path_(std::move(path)), target_(rename_target(path_)) {
    refuse_protected(path_);
    if (target_.empty()) {
        file_ = open_directly(path_);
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
    file_ = claim_file(partial);
    if (file_ == nullptr && errno != EEXIST) fail();
    if (file_ != nullptr) partial_ = partial;
    return file_ != nullptr;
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
    if (std::fflush(file_) != 0 || !sync_file(file_)) fail();
    if (partial_.empty()) return close();

    std::error_code ignored;
    if (const fs::file_status old = fs::status(as_path(target_), ignored); fs::exists(old)) {
        fs::permissions(as_path(partial_), old.permissions(), ignored);
        if (!backup.empty() && !replace_file(target_, backup)) fail();
    }
    if (!replace_file(partial_, target_)) fail();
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
    const fs::path partial = as_path(target + partial_suffix);
    std::error_code error;
    const fs::file_status status = fs::symlink_status(partial, error);
    if (fs::is_directory(status)) cannot_write(partial.string(), EISDIR);
    if (!fs::status_known(status)) cannot_write(path, error.value());
    if (fs::exists(status)) {
        if (!may_write((partial.parent_path() / u8".").string())) cannot_write(path, errno);
    } else {
        const AtomicFile trial(path);
    }
}

}  // namespace starstream
