// What threads and Lua need of the operating system. system_linux.cpp and system_windows.cpp define it.
#pragma once

namespace starstream {

/// The cores that this process may use.
[[nodiscard]] int available_cores();

/// This thread's processor time, which stands still while a task is suspended.
[[nodiscard]] double thread_processor_seconds();

/// Keeps this thread in the "C" locale while it lives. Another would change how the C library reads and
/// writes numbers, and which bytes are letters.
class PlainLocale {
public:
    PlainLocale();
    ~PlainLocale();
    PlainLocale(const PlainLocale&) = delete;
    PlainLocale& operator=(const PlainLocale&) = delete;

private:
    void* outer_ = nullptr;
};

}  // namespace starstream
