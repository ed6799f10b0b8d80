#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace starstream {

/// The only way from a file's name, which is UTF-8, to a path. On Windows, GCC 12's own conversion takes each
/// byte for a character.
[[nodiscard]] inline std::filesystem::path as_path(std::string_view name) {
    return std::u8string(name.begin(), name.end());
}

}  // namespace starstream
