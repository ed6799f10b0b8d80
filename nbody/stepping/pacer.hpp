#pragma once

namespace starstream::nbody {

/// Sizes a GPU's work from the time that its steps take. Nothing here changes a result.
class Pacer {
public:
    /// `launch_seconds` is the longest that a launch should last, or 0; `step_seconds` is a cautious guess.
    Pacer(double launch_seconds, double step_seconds);

    /// The launches that a step's force sums are cut into.
    [[nodiscard]] int parts() const;

    /// The steps between two fences: enough that waiting costs little, and few enough that the
    /// device stops soon after the host does.
    [[nodiscard]] int batch() const;

    /// How late the host may wake while a batch of `steps` is queued behind the one that it awaits.
    [[nodiscard]] double slack_seconds(int steps) const;

    /// `seconds` runs from the batch's first launch until the host saw it done. That is never too
    /// short, and about twice too long when it waited behind another batch. It may include a pause
    /// of the host, so one observation at most doubles the estimate.
    void observe(int steps, double seconds);

private:
    double launch_seconds_;
    double step_seconds_;
    bool observed_ = false;
};

}  // namespace starstream::nbody
