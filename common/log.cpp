#include "common/log.hpp"

#include <fmt/core.h>

#include <cstdio>
#include <mutex>
#include <utility>

namespace starstream::log {
namespace {

std::mutex sink_mutex;

Sink& current_sink() {
    static Sink sink = [](Level level, std::string_view message) {
        if (level != Level::detail) print(level, message);
    };
    return sink;
}

void send(Level level, std::string_view message) {
    const std::scoped_lock lock(sink_mutex);
    current_sink()(level, message);
}

}  // namespace

Sink set_sink(Sink sink) {
    const std::scoped_lock lock(sink_mutex);
    return std::exchange(current_sink(), std::move(sink));
}

void print(Level level, std::string_view message) {
    std::fputs(fmt::format("{}{}\n", level == Level::warning ? "Warning: " : "", message).c_str(), stderr);
}

void detail(std::string_view message) { send(Level::detail, message); }
void note(std::string_view message) { send(Level::note, message); }
void warning(std::string_view message) { send(Level::warning, message); }

}  // namespace starstream::log
