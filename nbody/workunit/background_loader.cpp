#include "nbody/workunit/background_loader.hpp"

#include <chrono>
#include <thread>
#include <utility>

#include "common/floating_point.hpp"

namespace starstream::nbody {

BackgroundLoader::BackgroundLoader(WorkunitInputs inputs, ThreadPool* threads)
    : order_(std::make_shared<std::atomic<Order>>(Order::work)) {
    struct Stopped {};
    inputs.script.threads = threads;
    inputs.script.poll = [loading = std::weak_ptr(order_)] {
        const std::shared_ptr<std::atomic<Order>> order = loading.lock();
        if (!order) return;  // the set-up is over, and this is a Lua potential at work
        while (*order == Order::pause) std::this_thread::sleep_for(std::chrono::milliseconds(50));
        if (*order == Order::stop) throw Stopped();
    };
    model_ = std::async(std::launch::async, [inputs = std::move(inputs)] {
        reset_floating_point_mode();
        return load_model(load_workunit(inputs.script), inputs);
    });
}

// The future's destructor then waits for the thread.
BackgroundLoader::~BackgroundLoader() { *order_ = Order::stop; }

bool BackgroundLoader::wait_for(double seconds) {
    *order_ = Order::work;
    return model_.wait_for(std::chrono::duration<double>(seconds)) == std::future_status::ready;
}

}  // namespace starstream::nbody
