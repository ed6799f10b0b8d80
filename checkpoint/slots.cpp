#include "checkpoint/slots.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <fstream>
#include <set>
#include <system_error>

#include "checkpoint/container.hpp"
#include "common/atomic_file.hpp"
#include "common/path.hpp"

namespace starstream::checkpoint {
namespace {

namespace fs = std::filesystem;

constexpr const char* slot_suffix = ".run";
constexpr std::streamoff glance_bytes = 8;

/// The first or last few bytes of a plain file. To read a device or a pipe might never end.
std::string glance(const std::string& path, std::ios::seekdir side) {
    std::error_code absent;
    if (!fs::is_regular_file(as_path(path), absent)) return {};
    std::ifstream file(path, std::ios::binary);
    std::string bytes(glance_bytes, '\0');
    file.seekg(side == std::ios::end ? -glance_bytes : 0, side).read(bytes.data(), glance_bytes);
    bytes.resize(static_cast<std::size_t>(file.gcount()));
    return bytes;
}

fs::file_time_type last_written(const std::string& slot) {
    std::error_code absent;  // which gives the earliest time
    return std::max(fs::last_write_time(as_path(slot), absent),
                    fs::last_write_time(as_path(previous_of(slot)), absent));
}

}  // namespace

std::string slot_name(const std::string& path, int number) {
    return number == 1 ? path : fmt::format("{}{}{}", path, slot_suffix, number);
}

std::string previous_of(const std::string& slot) { return slot + ".previous"; }

std::vector<std::string> slots_in_use(const std::string& path) {
    const std::string stem = as_path(path).filename().string() + slot_suffix;
    std::set<int> numbers = {1};
    std::error_code unlisted;
    const fs::path folder = as_path(path).parent_path() / u8".";
    for (const auto& entry : fs::directory_iterator(folder, unlisted)) {
        const std::string name = entry.path().filename().string();
        int number = 0;
        if (name.starts_with(stem))
            std::from_chars(name.data() + stem.size(), name.data() + name.size(), number);
        if (number > 1) numbers.insert(number);
    }
    std::vector<std::pair<fs::file_time_type, int>> times;
    times.reserve(numbers.size());
    for (const int number : numbers) times.emplace_back(last_written(slot_name(path, number)), number);
    std::ranges::sort(times, std::greater());
    std::vector<std::string> slots;
    slots.reserve(times.size());
    for (const auto& [time, number] : times) slots.push_back(slot_name(path, number));
    return slots;
}

bool is_checkpoint_file(const std::string& path) {
    const std::string start = glance(path, std::ios::beg);
    return start.size() == glance_bytes && looks_like_checkpoint(start);
}

bool may_replace_partial(const std::string& slot) {
    const std::string target = rename_target(slot);
    return target.empty() || looks_like_checkpoint(glance(target + partial_suffix, std::ios::beg));
}

std::string mark_of(std::string_view bytes) {
    return std::string(bytes.substr(bytes.size() - std::min<std::size_t>(bytes.size(), glance_bytes)));
}

std::string mark_of_file(const std::string& path) { return glance(path, std::ios::end); }

}  // namespace starstream::checkpoint
