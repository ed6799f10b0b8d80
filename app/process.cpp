#include "app/process.hpp"

#include <atomic>
#include <chrono>

namespace starstream::app {
namespace {

using Clock = std::chrono::steady_clock;

std::atomic<int> caught_signal = 0;
std::atomic<Clock::rep> insist_from = Clock::duration::max().count();

}  // namespace

// timeout(1) sends its signal twice in a row, so only a later one means that the user insists.
bool note_stop_signal(int signal) {
    const Clock::duration now = Clock::now().time_since_epoch();
    if (caught_signal.exchange(signal) != 0) return now.count() > insist_from;
    insist_from = (now + std::chrono::seconds(1)).count();
    return false;
}

int stop_signal() { return caught_signal; }

}  // namespace starstream::app
