// The order of a run's work, which every back end follows.
#pragma once

#include <cstdint>

#include "nbody/stepping/move.h"
#include "nbody/stepping/window.hpp"

namespace starstream::nbody {

/// What must be done before the bodies can move on or be seen.
enum class Need {
    neighbours,  ///< their pull at the present positions
    end,         ///< of the window
    tree,
    survey,  ///< the groups' votes
    choice,  ///< of a WindowRule from them
    gravity,
    nothing
};

class WindowClock {
public:
    /// Starts at the window's first step. The run's last window ends at `last_step`. Without
    /// `may_choose`, every window has one step.
    WindowClock(const Window& window, double timestep, std::int64_t last_step, bool may_choose);

    [[nodiscard]] std::int64_t step() const { return window_.first_step + taken_; }
    [[nodiscard]] double travel() const { return window_.rule.travel; }

    /// Its `start` is empty.
    [[nodiscard]] const Window& window() const { return window_; }

    /// Whether the bodies at the window's start are the present ones, with no kick owed.
    [[nodiscard]] bool is_settled() const { return taken_ == 0 && owed_ == 0; }

    [[nodiscard]] Need need() const { return need_; }
    /// Notes that the need is met, unless it is a choice.
    void done();
    void choose(const SsSurvey& survey, double softening);

    /// For Need::end.
    [[nodiscard]] SsMove present_move() const;

    /// These two need nothing to be needed, and note that their move is made.
    [[nodiscard]] SsMove look();
    [[nodiscard]] SsMove leave();

private:
    Window window_;
    double timestep_;
    std::int64_t last_step_;
    bool may_choose_;
    Need need_ = Need::tree;
    int steps_ = 1;  ///< of this window
    int taken_ = 0;
    int owed_ = 0;
};

}  // namespace starstream::nbody
