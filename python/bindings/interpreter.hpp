// Running the libraries beside Python's interpreter: its lock, its signals and its logging.
#pragma once

#include <nanobind/nanobind.h>

#include <string_view>

namespace starstream::python {

/// Work between two looks at Python's signals.
inline constexpr double slice_seconds = 0.05;

/// Text that may quote a user's bytes, which need not be UTF-8.
[[nodiscard]] nanobind::str to_text(std::string_view bytes);

/// Keeps the libraries' messages from now on. They come from threads that must not wait for the GIL.
void collect_messages();

/// Hands the kept messages to the logger "starstream". Needs the GIL.
void forward_messages();

/// Throws what a Python signal handler raises, such as KeyboardInterrupt. It is cheap to call often,
/// and is called without the GIL.
void check_signals();

/// Calls `work`, which touches no Python object, without the GIL.
template <typename Work>
auto without_gil(const Work& work) {
    struct Messages {
        ~Messages() { forward_messages(); }
    } const messages;
    const nanobind::gil_scoped_release released;
    return work();
}

}  // namespace starstream::python
