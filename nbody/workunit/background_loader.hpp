// Sets a model up on a thread of its own, so that a GPU keeps stepping and the caller keeps its promises
// to BOINC, however long the script takes.
#pragma once

#include <atomic>
#include <future>
#include <memory>

#include "nbody/workunit/load_model.hpp"

namespace starstream::nbody {

class BackgroundLoader {
public:
    /// Starts at once. `threads` may be null, and must be otherwise idle until the model is ready.
    BackgroundLoader(WorkunitInputs inputs, ThreadPool* threads);
    ~BackgroundLoader();  ///< ends the script
    BackgroundLoader(const BackgroundLoader&) = delete;
    BackgroundLoader& operator=(const BackgroundLoader&) = delete;

    /// Idles the script until the next wait_for(). A running generator of bodies finishes first.
    void pause() { *order_ = Order::pause; }

    /// Whether the set-up has ended, after `seconds` at most.
    [[nodiscard]] bool wait_for(double seconds);

    /// Once it has: the model, or what the set-up threw.
    [[nodiscard]] Model take() { return model_.get(); }

private:
    enum class Order { work, pause, stop };

    std::shared_ptr<std::atomic<Order>> order_;  ///< shared, since a Lua potential keeps the script
    std::future<Model> model_;
};

}  // namespace starstream::nbody
