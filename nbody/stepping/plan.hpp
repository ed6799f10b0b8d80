// The launches that take several runs of a pool forward together, up to a point where the host is needed.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "nbody/gravity/gpu/gravity.hpp"
#include "nbody/stepping/leapfrog.hpp"

namespace starstream::nbody {

/// Making a plan moves the runs' clocks, so it must then be launched.
class Plan {
public:
    struct Launch {
        Need need;  ///< Need::nothing stands for a move
        Tasks tasks;
        double work;  ///< in the Pacer's units
    };

    struct Limits {
        double work;  ///< passed, if the first step needs it
        std::uint32_t views;
    };

    /// A run goes on until its goal, until it needs a choice, or until no view is left for it.
    /// One that needs a choice may be left owing its last view, which the next plan then takes.
    /// With `settles`, a run at its goal is made ready to be read.
    Plan(std::span<Run* const> runs, Limits limits, bool settles);

    [[nodiscard]] std::span<const Launch> launches() const { return launches_; }
    [[nodiscard]] std::span<const double> words() const { return words_; }
    [[nodiscard]] double work() const { return work_; }
    [[nodiscard]] bool moves_bodies() const { return moves_bodies_; }

private:
    struct Member {
        Run* run;
        bool owes_look = false;
    };

    [[nodiscard]] bool may_leave(const Member& member) const;
    [[nodiscard]] bool wants(const Member& member, Need need) const;
    bool add_launch(Need need);
    [[nodiscard]] ss_u32 add_detail(Member& member, Need need);
    [[nodiscard]] SsMove next_move(Member& member);

    template <typename T>
    ss_u32 append(std::span<const T> values);

    std::vector<Member> members_;
    Limits limits_;
    bool settles_;
    std::vector<Launch> launches_;
    std::vector<double> words_;
    double work_ = 0;
    std::uint32_t views_ = 0;  ///< that are taken or promised
    bool moves_bodies_ = false;
};

}  // namespace starstream::nbody
