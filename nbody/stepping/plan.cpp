#include "nbody/stepping/plan.hpp"

#include <cstring>

namespace starstream::nbody {
namespace {

/// Drivers block a launch, and may spin, once about a thousand are queued. A tree takes six.
constexpr std::size_t most_launches = 300;

/// A unit of work is one body's share of a walk.
double work_of(Need need, const Run& run) {
    const auto bodies = static_cast<double>(run.view_places.size());
    if (need == Need::gravity) return run.gravity.direct ? bodies * bodies / 200 : bodies;
    return need == Need::tree ? bodies : bodies / 10;
}

/// A launch takes as long as this much work, however little it has.
constexpr double launch_work = 5000;

}  // namespace

// What is needed inside a window comes first. The runs so wait for each other at their windows' ends,
// and build and walk their trees in the same launches.
Plan::Plan(std::span<Run* const> runs, Limits limits, bool settles) : limits_(limits), settles_(settles) {
    for (Run* run : runs) members_.push_back({run, settles ? !run->clock.is_settled() : run->owes_view});
    while (add_launch(Need::neighbours) || add_launch(Need::nothing) || add_launch(Need::end) ||
           add_launch(Need::tree) || add_launch(Need::survey) || add_launch(Need::gravity)) {
    }
    for (const Member& member : members_) member.run->owes_view = member.owes_look && !settles;
}

bool Plan::may_leave(const Member& member) const {
    const Run& run = *member.run;
    const bool spent = moves_bodies_ && (work_ >= limits_.work || launches_.size() >= most_launches);
    return !spent && run.clock.step() < run.goal &&
           (run.clock.step() + 1 < run.watched_from || views_ < limits_.views);
}

bool Plan::wants(const Member& member, Need need) const {
    return !member.run->failure && member.run->clock.need() == need &&
           (member.owes_look || may_leave(member));
}

bool Plan::add_launch(Need need) {
    std::vector<SsTask> tasks;
    double work = launch_work;
    for (Member& member : members_) {
        if (!wants(member, need)) continue;
        member.run->attempt([&] {
            tasks.push_back({static_cast<ss_u32>(member.run->slot), add_detail(member, need)});
            work += work_of(need, *member.run);
        });
    }
    if (tasks.empty()) return false;
    launches_.push_back({need, {append<SsTask>(tasks), static_cast<int>(tasks.size())}, work});
    work_ += work;
    moves_bodies_ |= need == Need::nothing;
    return true;
}

ss_u32 Plan::add_detail(Member& member, Need need) {
    WindowClock& clock = member.run->clock;
    ss_u32 place = 0;
    if (need == Need::nothing) {
        const Motion motion = member.run->schedule.after(clock.step());
        const SsMove move = next_move(member);
        place = append<SsMove>({&move, 1});
        append<double>(motion);
        return place;
    }
    if (need == Need::end) {
        const SsMove move = clock.present_move();
        place = append<SsMove>({&move, 1});
    } else if (need == Need::gravity) {
        const double travel = clock.travel();
        place = append<double>({&travel, 1});
    }
    clock.done();
    return place;
}

// One pass can both take the view that is owed and leave.
SsMove Plan::next_move(Member& member) {
    Run& run = *member.run;
    const bool looks = member.owes_look;
    const std::uint32_t view = settles_ || !looks ? 0 : run.views.back();
    const bool leaves = may_leave(member);
    SsMove move = leaves ? run.clock.leave() : run.clock.look();
    if (looks && !(settles_ && move.taken == 0)) move.view = view;
    member.owes_look = leaves && run.clock.step() >= run.watched_from;
    if (member.owes_look) run.views.push_back(views_++);
    return move;
}

template <typename T>
ss_u32 Plan::append(std::span<const T> values) {
    static_assert(sizeof(T) % sizeof(double) == 0);
    const std::size_t place = words_.size();
    words_.resize(place + values.size_bytes() / sizeof(double));
    std::memcpy(&words_[place], values.data(), values.size_bytes());
    return static_cast<ss_u32>(place);
}

}  // namespace starstream::nbody
