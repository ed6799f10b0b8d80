#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <memory>
#include <new>

#include "app/process.hpp"

namespace starstream::app {
namespace {

void on_stop_signal(int signal) {
    if (!note_stop_signal(signal)) return;
    std::signal(signal, SIG_DFL);
    std::raise(signal);
}

}  // namespace

void catch_stop_signals() {
    struct sigaction action = {};
    action.sa_handler = on_stop_signal;
    action.sa_flags = SA_RESTART;
    sigaction(SIGINT, &action, nullptr);
    sigaction(SIGTERM, &action, nullptr);

    struct sigaction inherited = {};
    sigaction(SIGHUP, nullptr, &inherited);
    if (inherited.sa_handler != SIG_IGN) sigaction(SIGHUP, &action, nullptr);  // nohup keeps its effect
}

void prepare_streams() {
    std::signal(SIGXFSZ, SIG_IGN);
    std::signal(SIGPIPE, SIG_IGN);
    // Else the next file to be opened would get a closed stream's number, and with it the log.
    for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
        if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDONLY);
    }
}

std::string captured(const std::function<void(std::FILE*)>& print) {
    char* buffer = nullptr;
    std::size_t size = 0;
    std::FILE* const stream = open_memstream(&buffer, &size);
    if (stream == nullptr) throw std::bad_alloc();
    print(stream);
    std::fclose(stream);
    const std::unique_ptr<char, void (*)(void*)> owner(buffer, &std::free);
    return {buffer, size};
}

bool set_process_priority(int level) {
    constexpr std::array nice_values = {19, 10, 0, -5, -10};
    return setpriority(PRIO_PROCESS, 0, nice_values.at(level)) == 0;
}

bool standard_error_is_terminal() { return isatty(STDERR_FILENO) != 0; }

}  // namespace starstream::app
