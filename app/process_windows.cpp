#include <fcntl.h>
#include <io.h>
#include <windows.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <memory>
#include <mutex>

#include "app/process.hpp"
#include "common/error.hpp"
#include "common/file_system.hpp"

namespace starstream::app {
namespace {

/// Runs on a thread of its own.
BOOL WINAPI on_console_event(DWORD event) {
    if (event == CTRL_LOGOFF_EVENT) return TRUE;  // only services get it, and for another user's log-off
    if (note_stop_signal(event == CTRL_C_EVENT ? SIGINT : SIGTERM)) return FALSE;
    // A closing console ends the process when this returns, or after a few seconds: time for a checkpoint.
    if (event != CTRL_C_EVENT && event != CTRL_BREAK_EVENT) Sleep(INFINITE);
    return TRUE;
}

}  // namespace

void catch_stop_signals() {
    static std::once_flag once;
    std::call_once(once, [] { SetConsoleCtrlHandler(on_console_event, TRUE); });
}

void prepare_streams() {
    _fmode = _O_BINARY;  // else a line would end with CR LF
    for (std::FILE* const stream : {stdin, stdout, stderr}) {
        // A process without a console has no streams.
        if (_fileno(stream) < 0 || _get_osfhandle(_fileno(stream)) < 0)
            std::freopen("NUL", stream == stdin ? "rb" : "wb", stream);
        _setmode(_fileno(stream), _O_BINARY);
    }
    std::setvbuf(stderr, nullptr, _IONBF, 0);  // else a log in a file or a pipe would lag
    // The console outlives the program, and gets its own code page back.
    static const UINT outer = GetConsoleOutputCP();
    if (SetConsoleOutputCP(CP_UTF8) != 0) std::atexit([] { SetConsoleOutputCP(outer); });
}

std::string captured(const std::function<void(std::FILE*)>& print) {
    const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(open_temporary_file(), &std::fclose);
    if (!file) throw OutputError("cannot make a temporary file");
    print(file.get());
    std::string text(static_cast<std::size_t>(std::ftell(file.get())), '\0');
    std::rewind(file.get());
    text.resize(std::fread(text.data(), 1, text.size(), file.get()));
    return text;
}

bool set_process_priority(int level) {
    constexpr std::array<DWORD, 5> classes = {IDLE_PRIORITY_CLASS, BELOW_NORMAL_PRIORITY_CLASS,
                                              NORMAL_PRIORITY_CLASS, ABOVE_NORMAL_PRIORITY_CLASS,
                                              HIGH_PRIORITY_CLASS};
    return SetPriorityClass(GetCurrentProcess(), classes.at(level)) != 0;
}

bool standard_error_is_terminal() {
    HANDLE console = GetStdHandle(STD_ERROR_HANDLE);
    DWORD mode = 0;
    return GetConsoleMode(console, &mode) != 0 &&
           SetConsoleMode(console, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING) != 0;
}

}  // namespace starstream::app
