#include "python/bindings/interpreter.hpp"

#include <chrono>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "common/log.hpp"

namespace starstream::python {
namespace {

namespace nb = nanobind;

std::mutex messages_mutex;
std::vector<std::pair<log::Level, std::string>> messages;

const char* logger_method(log::Level level) {
    if (level == log::Level::warning) return "warning";
    return level == log::Level::note ? "info" : "debug";
}

}  // namespace

nb::str to_text(std::string_view bytes) {
    PyObject* const text = PyUnicode_DecodeUTF8(bytes.data(), std::ssize(bytes), "replace");
    if (text == nullptr) throw nb::python_error();
    return nb::steal<nb::str>(text);
}

void collect_messages() {
    log::set_sink([](log::Level level, std::string_view message) {
        const std::scoped_lock lock(messages_mutex);
        messages.emplace_back(level, message);
    });
}

void forward_messages() {
    const auto taken = [] {
        const std::scoped_lock lock(messages_mutex);
        return std::exchange(messages, {});
    }();
    try {
        for (const auto& [level, message] : taken) {
            const nb::object logger = nb::module_::import_("logging").attr("getLogger")("starstream");
            logger.attr(logger_method(level))(to_text(message));
        }
    } catch (nb::python_error& error) {
        // A destructor calls this, so Ctrl-C is raised anew once Python runs again.
        if (error.matches(PyExc_KeyboardInterrupt)) {
            PyErr_SetInterrupt();
        } else {
            error.discard_as_unraisable("logging a message of starstream");
        }
    }
}

void check_signals() {
    using Clock = std::chrono::steady_clock;
    thread_local Clock::time_point checked;
    if (Clock::now() - checked < std::chrono::duration<double>(slice_seconds)) return;
    const nb::gil_scoped_acquire acquired;
    checked = Clock::now();
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
}

}  // namespace starstream::python
