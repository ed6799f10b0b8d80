#pragma once

namespace starstream::nbody {

/// Sizes a GPU's launches and plans from the time that its work takes. Nothing here changes a result.
class Pacer {
public:
    /// `launch_seconds` is the longest that a launch should last, or 0.
    explicit Pacer(double launch_seconds) : launch_seconds_(launch_seconds) {}

    /// The parts that a launch of so much work is cut into.
    [[nodiscard]] int parts(double work) const;

    /// The work of one plan: for about `seconds`, but so little that the device stops soon after the host
    /// does.
    [[nodiscard]] double plan_work(double seconds) const;

    /// `seconds` runs from a plan's first launch until the host saw it done. That is never too short,
    /// but it may include a pause of the host, so one observation at most doubles the estimate.
    void observe(double work, double seconds);

private:
    double launch_seconds_;
    double unit_seconds_ = 2e-7;  ///< at first, that of an entry-level GPU
};

}  // namespace starstream::nbody
