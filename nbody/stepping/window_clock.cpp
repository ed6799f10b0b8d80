#include "nbody/stepping/window_clock.hpp"

#include <algorithm>

namespace starstream::nbody {
namespace {

/// A choice makes a GPU wait for its host, so it holds for this many windows, and at least so many steps.
constexpr int windows_per_choice = 8;
constexpr int steps_per_choice = 24;

}  // namespace

WindowClock::WindowClock(const Window& window, double timestep, std::int64_t last_step, bool may_choose)
    : window_{window.first_step, may_choose ? window.rule : WindowRule{}, may_choose ? window.left : 0, {}},
      timestep_(timestep),
      last_step_(last_step),
      may_choose_(may_choose) {}

void WindowClock::done() {
    switch (need_) {
        case Need::neighbours:
            need_ = taken_ == steps_ ? Need::end : Need::nothing;
            break;
        case Need::end:
            window_.first_step += steps_;
            window_.left = std::max(window_.left - 1, 0);
            owed_ = steps_;
            taken_ = 0;
            need_ = Need::tree;
            break;
        case Need::tree:
            need_ = may_choose_ && window_.left == 0 ? Need::survey : Need::gravity;
            break;
        case Need::survey:
            need_ = Need::choice;
            break;
        case Need::gravity:
            steps_ = window_.rule.steps;
            if (step() < last_step_)
                steps_ = static_cast<int>(std::min<std::int64_t>(steps_, last_step_ - step()));
            need_ = steps_ > 1 ? Need::neighbours : Need::nothing;
            break;
        case Need::choice:
        case Need::nothing:
            break;
    }
}

void WindowClock::choose(const SsSurvey& survey, double softening) {
    window_.rule = choose_window(survey, timestep_, softening);
    window_.left = std::max(windows_per_choice, steps_per_choice / window_.rule.steps);
    need_ = Need::gravity;
}

SsMove WindowClock::present_move() const { return {timestep_, steps_, taken_, owed_, 0, SS_NO_VIEW, 0}; }

SsMove WindowClock::look() {
    const SsMove move = present_move();
    owed_ = 0;
    return move;
}

SsMove WindowClock::leave() {
    SsMove move = look();
    move.leaves = 1;
    ++taken_;
    need_ = steps_ > 1 ? Need::neighbours : Need::end;
    return move;
}

}  // namespace starstream::nbody
