// A test's surroundings: a folder of its own, and the log.
#pragma once

#include <cstdlib>
#include <filesystem>
#include <set>
#include <stdexcept>
#include <string>
#include <vector>

#include "common/log.hpp"

namespace starstream::test {

/// A new, empty folder, removed with all that it holds.
class ScratchFolder {
public:
    ScratchFolder() : path_((std::filesystem::temp_directory_path() / "starstream-XXXXXX").string()) {
        if (mkdtemp(path_.data()) == nullptr) throw std::runtime_error("cannot make " + path_);
    }
    ~ScratchFolder() {
        std::error_code ignored;
        std::filesystem::remove_all(path_, ignored);
    }
    ScratchFolder(const ScratchFolder&) = delete;
    ScratchFolder& operator=(const ScratchFolder&) = delete;

    [[nodiscard]] std::string operator/(const std::string& name) const { return path_ + "/" + name; }

    [[nodiscard]] std::set<std::string> names() const {
        std::set<std::string> found;
        for (const auto& entry : std::filesystem::directory_iterator(path_))
            found.insert(entry.path().filename());
        return found;
    }

private:
    std::string path_;
};

/// Collects notes and warnings in place of printing them.
class LogLines {
public:
    LogLines()
        : outer_(log::set_sink([this](log::Level level, std::string_view message) {
              if (level != log::Level::detail) lines_.emplace_back(message);
          })) {}
    ~LogLines() { log::set_sink(outer_); }
    LogLines(const LogLines&) = delete;
    LogLines& operator=(const LogLines&) = delete;

    [[nodiscard]] const std::vector<std::string>& lines() const { return lines_; }

private:
    std::vector<std::string> lines_;
    log::Sink outer_;
};

}  // namespace starstream::test
