// The programs' manifest makes UTF-8 the code page of the functions that take bytes.
#include <fcntl.h>
#include <io.h>
#include <windows.h>

#include <array>
#include <cerrno>
#include <chrono>
#include <filesystem>
#include <memory>
#include <thread>

#include "common/file_system.hpp"
#include "common/path.hpp"

namespace starstream {
namespace {

namespace fs = std::filesystem;

constexpr DWORD share_all = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
constexpr DWORD share_but_writing = FILE_SHARE_READ | FILE_SHARE_DELETE;
constexpr DWORD longest_path = 32768;

void set_errno(DWORD error) {
    switch (error) {
        case ERROR_FILE_NOT_FOUND:
        case ERROR_PATH_NOT_FOUND:
        case ERROR_INVALID_DRIVE:
            errno = ENOENT;
            break;
        case ERROR_FILE_EXISTS:
        case ERROR_ALREADY_EXISTS:
            errno = EEXIST;
            break;
        case ERROR_DISK_FULL:
        case ERROR_HANDLE_DISK_FULL:
            errno = ENOSPC;
            break;
        case ERROR_FILENAME_EXCED_RANGE:
            errno = ENAMETOOLONG;
            break;
        case ERROR_INVALID_NAME:
            errno = EINVAL;
            break;
        case ERROR_ACCESS_DENIED:
        case ERROR_SHARING_VIOLATION:
        case ERROR_WRITE_PROTECT:
            errno = EACCES;
            break;
        default:
            errno = EIO;
    }
}

HANDLE open_handle(const std::string& path, DWORD access, DWORD sharing, DWORD disposition, DWORD flags) {
    return CreateFileA(path.c_str(), access, sharing, nullptr, disposition, flags, nullptr);
}

std::FILE* as_stream(HANDLE handle, const char* mode) {
    if (handle == INVALID_HANDLE_VALUE) {
        set_errno(GetLastError());
        return nullptr;
    }
    return _fdopen(_open_osfhandle(reinterpret_cast<intptr_t>(handle), _O_BINARY), mode);
}

HANDLE handle_of(std::FILE* file) {
    return reinterpret_cast<HANDLE>(_get_osfhandle(_fileno(file)));  // NOLINT(performance-no-int-to-ptr)
}

/// The standard stream that `path` names, if any.
std::FILE* stream_of(const std::string& path) {
    return path == standard_output_path ? stdout : path == standard_error_path ? stderr : nullptr;
}

std::string with_device_name(const std::string& path) { return path == "/dev/null" ? "NUL" : path; }

fs::path whole_path(const std::string& path) {
    std::wstring whole(longest_path, L'\0');
    whole.resize(GetFullPathNameW(as_path(path).c_str(), longest_path, whole.data(), nullptr));
    return whole;
}

/// With links followed and short names spelled out. Empty if the handle is of no file.
fs::path final_path(HANDLE handle) {
    std::wstring path(longest_path, L'\0');
    path.resize(GetFinalPathNameByHandleW(handle, path.data(), longest_path, 0));
    if (path.starts_with(LR"(\\?\UNC\)")) return LR"(\)" + path.substr(7);
    return path.starts_with(LR"(\\?\)") ? path.substr(4) : path;
}

fs::path final_path(const fs::path& path) {
    HANDLE handle = open_handle(path.string(), 0, share_all, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS);
    if (handle == INVALID_HANDLE_VALUE) return {};
    const std::unique_ptr<void, decltype(&CloseHandle)> owner(handle, &CloseHandle);
    return final_path(handle);
}

}  // namespace

bool is_device_or_pipe(const std::string& path) {
    if (std::FILE* const stream = stream_of(path)) return GetFileType(handle_of(stream)) != FILE_TYPE_DISK;
    return whole_path(with_device_name(path)).native().starts_with(LR"(\\.\)");
}

std::string rename_target(const std::string& path) {
    if (stream_of(path) != nullptr || is_device_or_pipe(path)) return {};
    const DWORD attributes = GetFileAttributesA(path.c_str());
    const bool is_link =
        attributes != INVALID_FILE_ATTRIBUTES && (attributes & FILE_ATTRIBUTE_REPARSE_POINT) != 0;
    const fs::path target = is_link ? final_path(as_path(path)) : fs::path();
    return target.empty() ? path : target.string();
}

std::string place_of(const std::string& path) {
    std::FILE* const stream = stream_of(path);
    const fs::path whole = whole_path(path);
    std::wstring place = stream != nullptr ? final_path(handle_of(stream)) : final_path(whole);
    if (place.empty()) {
        const fs::path folder = final_path(whole.parent_path());
        place = folder.empty() ? whole : folder / whole.filename();
    }
    CharLowerBuffW(place.data(), static_cast<DWORD>(place.size()));  // names differ only by more than case
    return fs::path(place).string();
}

bool may_write(const std::string& path) {
    constexpr int write_permission = 2;
    return rename_target(path).empty() || _access(path.c_str(), write_permission) == 0;
}

std::FILE* open_directly(const std::string& path) {
    std::FILE* const stream = stream_of(path);
    if (stream != nullptr) return _fdopen(_dup(_fileno(stream)), "wb");
    return as_stream(open_handle(with_device_name(path), GENERIC_WRITE, share_all, OPEN_EXISTING, 0), "wb");
}

// A writer's refusal to share writing is the lock, and ends with its process.
std::FILE* claim_file(const std::string& path) {
    HANDLE abandoned = open_handle(path, GENERIC_WRITE | DELETE, share_but_writing, OPEN_EXISTING,
                                   FILE_FLAG_DELETE_ON_CLOSE | FILE_FLAG_OPEN_REPARSE_POINT);
    const bool in_use = abandoned != INVALID_HANDLE_VALUE || GetLastError() == ERROR_SHARING_VIOLATION;
    if (abandoned != INVALID_HANDLE_VALUE) CloseHandle(abandoned);
    std::FILE* const file = as_stream(
        open_handle(path, GENERIC_WRITE, share_but_writing, CREATE_NEW, FILE_ATTRIBUTE_NORMAL), "wb");
    // A deleted file keeps its name, and denies access, for as long as anyone has it open.
    if (file == nullptr && in_use && errno == EACCES) errno = EEXIST;
    return file;
}

bool sync_file(std::FILE* file) {
    if (GetFileType(handle_of(file)) != FILE_TYPE_DISK || FlushFileBuffers(handle_of(file)) != 0) return true;
    set_errno(GetLastError());
    return false;
}

// A virus scanner or an indexer opens each new file for a moment, and Windows replaces no open file.
bool replace_file(const std::string& from, const std::string& to) {
    using namespace std::chrono_literals;
    const auto deadline = std::chrono::steady_clock::now() + 5s;
    while (MoveFileExA(from.c_str(), to.c_str(), MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH) == 0) {
        set_errno(GetLastError());
        if (errno != EACCES || std::chrono::steady_clock::now() >= deadline) return false;
        std::this_thread::sleep_for(20ms);
    }
    return true;
}

// The C library's tmpfile writes to the drive's root, which an ordinary user may not.
std::FILE* open_temporary_file() {
    std::array<char, MAX_PATH + 1> folder{};
    std::array<char, MAX_PATH + 1> name{};
    GetTempPathA(MAX_PATH, folder.data());
    GetTempFileNameA(folder.data(), "sta", 0, name.data());
    return as_stream(open_handle(name.data(), GENERIC_READ | GENERIC_WRITE, 0, OPEN_EXISTING,
                                 FILE_ATTRIBUTE_TEMPORARY | FILE_FLAG_DELETE_ON_CLOSE),
                     "w+b");
}

}  // namespace starstream
