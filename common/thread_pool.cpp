#include "common/thread_pool.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "common/floating_point.hpp"

namespace starstream {
namespace {

/// Waking a sleeping thread costs about 50 us, as long as a phase of a small N-body step. A short
/// spin bridges the gap between phases; a longer wait sleeps.
constexpr std::chrono::microseconds spin_time{100};

class Signal {
public:
    template <typename Condition>
    void wait(Condition ready) {
        const auto deadline = std::chrono::steady_clock::now() + spin_time;
        while (!ready()) {
            if (std::chrono::steady_clock::now() < deadline) continue;
            std::unique_lock lock(mutex_);
            // A wait without a limit needs GCC 12's libstdc++, which some systems with glibc 2.34 lack.
            changed_.wait_for(lock, std::chrono::hours(1), ready);
        }
    }

    void notify() {
        { const std::scoped_lock lock(mutex_); }
        changed_.notify_all();
    }

private:
    std::mutex mutex_;
    std::condition_variable changed_;
};

}  // namespace

struct ThreadPool::Shared {
    // Tickets number the tasks of all loops in one sequence, so a late thread cannot mistake one
    // loop for another. Holding a ticket keeps `task` and `first` from changing.
    alignas(64) std::atomic<std::size_t> next{0};
    alignas(64) std::atomic<std::size_t> done{0};
    alignas(64) std::atomic<std::size_t> end{0};
    std::atomic<bool> stopping{false};
    const Task* task = nullptr;
    std::size_t first = 0;

    std::mutex failure_mutex;
    std::exception_ptr failure;
    std::size_t failed_index = 0;

    Signal posted;
    Signal finished;
    std::vector<std::thread> workers;

    void run(std::size_t index, int thread) {
        try {
            (*task)(index, thread);
        } catch (...) {
            const std::scoped_lock lock(failure_mutex);
            if (!failure || index < failed_index) {
                failure = std::current_exception();
                failed_index = index;
            }
        }
    }

    void work(int thread) {
        std::size_t completed = 0;
        std::size_t ticket = next.load();
        while (ticket < end.load()) {
            if (!next.compare_exchange_weak(ticket, ticket + 1)) continue;
            run(ticket - first, thread);
            ++completed;
            ticket = next.load();
        }
        if (completed > 0 && done.fetch_add(completed) + completed == end.load()) finished.notify();
    }

    void serve(int thread) {
        reset_floating_point_mode();
        while (!stopping) {
            posted.wait([this] { return stopping || next < end; });
            work(thread);
        }
    }

    void stop() {
        stopping = true;
        posted.notify();
        for (std::thread& worker : workers) worker.join();
    }
};

ThreadPool::ThreadPool(int threads) : shared_(std::make_unique<Shared>()) {
    try {
        for (int thread = 1; thread < threads; ++thread) {
            shared_->workers.emplace_back(&Shared::serve, shared_.get(), thread);
        }
    } catch (...) {
        shared_->stop();
        throw;
    }
}

ThreadPool::~ThreadPool() { shared_->stop(); }

int ThreadPool::size() const { return static_cast<int>(shared_->workers.size()) + 1; }

void ThreadPool::for_each(std::size_t count, const Task& task) {
    reset_floating_point_mode();
    Shared& shared = *shared_;
    if (count <= 1 || shared.workers.empty()) {
        for (std::size_t index = 0; index < count; ++index) task(index, 0);
        return;
    }
    shared.task = &task;
    shared.first = shared.end;
    shared.end += count;
    shared.posted.notify();
    shared.work(0);
    shared.finished.wait([&shared] { return shared.done == shared.end; });
    if (shared.failure) std::rethrow_exception(std::exchange(shared.failure, nullptr));
}

void ThreadPool::for_ranges(std::size_t count, std::size_t grain, const RangeTask& task) {
    for_each((count + grain - 1) / grain, [&](std::size_t index, int thread) {
        task(index * grain, std::min(count, (index + 1) * grain), thread);
    });
}

}  // namespace starstream
