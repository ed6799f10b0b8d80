#pragma once

#include <cstddef>
#include <functional>
#include <memory>

#include "common/system.hpp"

namespace starstream {

/// A fixed set of threads, the caller's among them. An idle thread sleeps after 100 microseconds,
/// and no loop waits for a thread that has not joined it: under BOINC any thread may be starved.
class ThreadPool {
public:
    /// `thread` is below size(), and no two running calls share it: it can index scratch space.
    using Task = std::function<void(std::size_t index, int thread)>;
    using RangeTask = std::function<void(std::size_t begin, std::size_t end, int thread)>;

    explicit ThreadPool(int threads);
    ~ThreadPool();
    ThreadPool(const ThreadPool&) = delete;
    ThreadPool& operator=(const ThreadPool&) = delete;

    [[nodiscard]] int size() const;

    /// Runs `task` for each index below `count`, in any order, and returns when all are done. If some
    /// throw, the lowest index's exception is rethrown. One loop runs at a time; a task starts none.
    void for_each(std::size_t count, const Task& task);

    /// The same for the ranges [0, grain), [grain, 2 grain) ... that cover `count` items.
    void for_ranges(std::size_t count, std::size_t grain, const RangeTask& task);

private:
    struct Shared;
    std::unique_ptr<Shared> shared_;
};

}  // namespace starstream
