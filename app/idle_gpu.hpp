#pragma once

namespace starstream::app {

/// The BOINC client keeps a GPU for its task even when that has fallen back to the CPU. This judges, from the
/// CPU's own pace, whether the task should finish there or give the GPU back. Times are seconds of work since
/// the program started.
class IdleGpu {
public:
    /// At the fallback.
    IdleGpu(double worked, double progress) : since_(worked), progress_(progress) {}

    [[nodiscard]] bool waits_too_long(double worked, double progress) const {
        const double waited = worked - since_;
        if (waited < trial_seconds) return false;
        if (progress <= progress_) return waited > longest_wait_seconds;
        return waited * (1 - progress) > longest_wait_seconds * (progress - progress_);
    }

    /// Whether the GPU did more than fail at once.
    [[nodiscard]] bool has_worked() const { return since_ > 60; }

private:
    static constexpr double trial_seconds = 5;
    static constexpr double longest_wait_seconds = 15 * 60;

    double since_;
    double progress_;
};

}  // namespace starstream::app
