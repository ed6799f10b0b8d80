// What safe writing needs of the operating system. file_system_linux.cpp and file_system_windows.cpp define
// it. A function that fails sets errno.
#pragma once

#include <cstdio>
#include <string>

namespace starstream {

/// These name the process's own streams on either system.
inline constexpr const char* standard_output_path = "/dev/stdout";
inline constexpr const char* standard_error_path = "/dev/stderr";

[[nodiscard]] bool is_device_or_pipe(const std::string& path);

/// The name that an AtomicFile replaces: `path` with its symbolic links followed. Empty for what has
/// none: a device, a pipe or a descriptor.
[[nodiscard]] std::string rename_target(const std::string& path);

/// One spelling for all the names of a file, but for its hard links. The file need not exist.
[[nodiscard]] std::string place_of(const std::string& path);

/// Whether this user may change the file, or make files in the folder.
[[nodiscard]] bool may_write(const std::string& path);

/// Opens what has no rename_target(), to write at its end.
[[nodiscard]] std::FILE* open_directly(const std::string& path);

/// Creates a file that no other thread or process can claim while it is open, in place of any that a killed
/// writer left. Fails with EEXIST if a live one has it.
[[nodiscard]] std::FILE* claim_file(const std::string& path);

/// Brings the bytes of a flushed file to the disk.
[[nodiscard]] bool sync_file(std::FILE* file);

/// Renames a file, which may be claimed, in place of any that has the new name.
[[nodiscard]] bool replace_file(const std::string& from, const std::string& to);

/// A file to write and read, which is gone once it is closed.
[[nodiscard]] std::FILE* open_temporary_file();

}  // namespace starstream
