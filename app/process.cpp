#include "app/process.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <chrono>
#include <csignal>

namespace starstream::app {
namespace {

using Clock = std::chrono::steady_clock;

std::atomic<int> caught_signal = 0;
std::atomic<Clock::rep> insist_from = Clock::duration::max().count();

/// timeout(1) sends its signal twice in a row, so only a later one means that the user insists.
void on_stop_signal(int signal) {
    const Clock::duration now = Clock::now().time_since_epoch();
    if (caught_signal.exchange(signal) == 0) {
        insist_from = (now + std::chrono::seconds(1)).count();
    } else if (now.count() > insist_from) {
        std::signal(signal, SIG_DFL);
        std::raise(signal);
    }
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

int stop_signal() { return caught_signal; }

void survive_failed_writes() {
    std::signal(SIGXFSZ, SIG_IGN);
    std::signal(SIGPIPE, SIG_IGN);
    // Else the next file to be opened would get a closed stream's number, and with it the log.
    for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
        if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDONLY);
    }
}

bool set_process_priority(int level) {
    constexpr std::array nice_values = {19, 10, 0, -5, -10};
    return setpriority(PRIO_PROCESS, 0, nice_values.at(level)) == 0;
}

bool standard_error_is_terminal() { return isatty(STDERR_FILENO) != 0; }

}  // namespace starstream::app
