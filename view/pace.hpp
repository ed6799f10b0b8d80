// How often to look at a run, so that looking takes a small share of its time.
#pragma once

#include <cstddef>
#include <cstdint>

namespace starstream::view {

class Pace {
public:
    /// For a run of so many steps, whose film holds so many frames.
    Pace(std::int64_t steps, std::size_t frames);

    void stepped(std::int64_t steps, double seconds, bool on_gpu);
    void looked(double seconds);

    /// The steps between the frames of a full film.
    [[nodiscard]] std::int64_t even_spacing() const { return even_spacing_; }

    /// The steps from one look to the next. `watched` is whether a browser is open.
    [[nodiscard]] std::int64_t spacing(bool watched) const;

    /// Whether a look is cheap beside the time since the last.
    [[nodiscard]] bool affords_look_after(double seconds, bool watched) const;

    /// Over the last few seconds. It is 0 before the first step.
    [[nodiscard]] double steps_per_second() const { return seconds_ > 0 ? steps_ / seconds_ : 0; }

private:
    std::int64_t even_spacing_;
    std::int64_t widest_spacing_;
    bool on_gpu_ = false;
    double look_seconds_ = 0;

    // Sums in which the past fades.
    double steps_ = 0;
    double seconds_ = 0;
};

}  // namespace starstream::view
