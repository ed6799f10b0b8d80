#pragma once

#include <filesystem>
#include <limits>
#include <memory>
#include <optional>
#include <utility>

#include "nbody/simulation/batch.hpp"
#include "python/bindings/model.hpp"
#include "python/bindings/shared_engine.hpp"

namespace starstream::python {

/// A Batch on an engine that Python's threads share. A member's error is raised by the calls that
/// ask about that member.
class SharedBatch {
public:
    using Batch = nbody::Batch;

    explicit SharedBatch(std::shared_ptr<SharedEngine> shared)
        : shared_(std::move(shared)),
          engine_(shared_->cpu()),
          batch_(std::make_unique<Batch>(engine_, Batch::OnFailure::isolate)) {}

    ~SharedBatch() {
        shared_->alone([&] { batch_.reset(); });
    }
    SharedBatch(const SharedBatch&) = delete;
    SharedBatch& operator=(const SharedBatch&) = delete;

    template <typename Work>
    auto with_batch(const Work& work) {
        return shared_->alone(
            [&] { return shared_->runner().with_fallback(*batch_, engine_, [&] { return work(*batch_); }); });
    }

    template <typename Work>
    auto with_member(std::size_t index, const Work& work) {
        return with_batch([&](Batch& batch) { return work(batch.simulation(index)); });
    }

    std::size_t add(const BoundModel& bound, const std::optional<std::filesystem::path>& snapshot_folder) {
        nbody::Snapshots snapshots = {.guard = bound.files};
        if (snapshot_folder)
            snapshots.path = [folder = *snapshot_folder](const std::string& name) {
                return (folder / name).string();
            };
        return with_batch([&](Batch& batch) {
            return batch.add(nbody::Simulation(bound.model, shared_->cpu()), std::move(snapshots));
        });
    }

    /// Chooses the device for the present members, and for `models_to_come` more like them.
    void start(std::size_t models_to_come) {
        shared_->alone([&] {
            batch_->synchronise();
            batch_->expect(models_to_come);
            engine_ = shared_->runner().start(*batch_);
        });
    }

    /// Steps for a moment, or until a member ends.
    void advance(std::optional<std::int64_t> last_step, bool synchronise) {
        with_batch([&](Batch& batch) {
            batch.advance(slice_seconds, last_step.value_or(std::numeric_limits<std::int64_t>::max()));
            if (synchronise) batch.synchronise();
        });
    }

    [[nodiscard]] nb::str device() {
        return to_text(shared_->alone([&] { return engine_.description; }));
    }

    [[nodiscard]] const cl_util::Engine& cpu() const { return shared_->cpu(); }

private:
    std::shared_ptr<SharedEngine> shared_;
    cl_util::Engine engine_;
    std::unique_ptr<Batch> batch_;
};

}  // namespace starstream::python
