#include "nbody/simulation/batch.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "common/stopwatch.hpp"
#include "nbody/gravity/settings.hpp"
#include "nbody/simulation/onlooker.hpp"
#include "nbody/simulation/stops.hpp"

namespace starstream::nbody {
namespace {

constexpr std::int64_t no_last_step = std::numeric_limits<std::int64_t>::max();

/// Roughly what a step takes on one CPU core with SIMD.
double step_seconds(const Model& model) {
    constexpr double overhead = 2e-6;
    constexpr double direct_pair = 1.5e-9;
    constexpr double tree_pair = 3e-10;
    constexpr double tree_pairs_per_body = 600;
    constexpr double field = 3e-8;
    const auto n = static_cast<double>(model.bodies.size());
    const bool direct = sums_directly(model.dynamics, model.bodies.size());
    return overhead + n * (field + (direct ? n * direct_pair : std::min(n, tree_pairs_per_body) * tree_pair));
}

/// Models of one kind take the same paths through the kernels.
std::string kind_of(const Model& model) {
    std::string kind = fmt::format("{} {} {}", sums_directly(model.dynamics, model.bodies.size()),
                                   model.dynamics.softening.eps2.size(), model.field.needs_cpu());
    for (const Part& part : model.field.parts) kind += ' ' + part.kind;
    return kind;
}

void copy_stars_first(std::span<const Body> bodies, std::span<SsPhase> phases) {
    auto place = phases.begin();
    for (const bool dark : {false, true}) {
        for (const Body& body : bodies) {
            if (body.dark() == dark) *place++ = {body.position, body.velocity};
        }
    }
}

}  // namespace

double Batch::Member::steps_done() const {
    return static_cast<double>(simulation.state().pass) *
               static_cast<double>(simulation.model().dynamics.steps) +
           static_cast<double>(step);
}

Batch::Batch(cl_util::Engine engine, OnFailure on_failure)
    : on_failure_(on_failure), engine_(engine), stepper_(std::move(engine)) {}

std::size_t Batch::add(Simulation simulation, Snapshots snapshots) {
    snapshots.check(simulation);
    const std::int64_t step = simulation.state().step;
    members_.emplace(next_index_, Member{std::move(simulation), std::move(snapshots), step});
    return next_index_++;
}

void Batch::remove(std::size_t index) {
    release(members_.at(index));
    members_.erase(index);
}

void Batch::watch(std::size_t index, std::shared_ptr<Onlooker> onlooker) {
    members_.at(index).onlooker = std::move(onlooker);
    rest(index);
}

void Batch::rest(std::size_t index) {
    Member& member = members_.at(index);
    if (!member.onlooker) return;
    attempt(member, &Batch::synchronise);
    show(member, 0, true);
}

bool Batch::has_room() const {
    std::size_t running = 0;
    std::size_t bodies = 0;
    for (const auto& [index, member] : members_) {
        if (member.ended()) continue;
        ++running;
        bodies += member.simulation.model().bodies.size();
    }
    return stepper_.has_room(running, bodies);
}

std::vector<std::size_t> Batch::ended() const {
    std::vector<std::size_t> indices;
    for (const auto& [index, member] : members_) {
        if (member.ended()) indices.push_back(index);
    }
    return indices;
}

const Simulation& Batch::simulation(std::size_t index) {
    Member& member = members_.at(index);
    attempt(member, &Batch::synchronise);
    if (member.failure) std::rethrow_exception(member.failure);
    return member.simulation;
}

cl_util::Workload Batch::workload() const {
    cl_util::Workload workload = {.cpu_only = !members_.empty()};
    bool direct = true;
    for (const auto& [index, member] : members_) {
        const Model& model = member.simulation.model();
        workload.core_seconds += member.steps_left() * step_seconds(model);
        workload.cpu_only &= model.field.needs_cpu();
        direct &= sums_directly(model.dynamics, model.bodies.size());
    }
    if (direct && !members_.empty()) workload.doubles = cl_util::Doubles::or_cpu;
    if (!members_.empty())
        workload.core_seconds *= 1 + static_cast<double>(expected_) / static_cast<double>(members_.size());
    return workload;
}

void Batch::check_device(const cl_util::Engine& engine) const {
    std::set<std::string> passed;
    for (const auto& [index, member] : members_) test_device(engine, member, passed);
}

void Batch::test_device(const cl_util::Engine& engine, const Member& member,
                        std::set<std::string>& passed) const {
    const Model& model = member.simulation.model();
    if (!engine.gpu || passed.contains(kind_of(model))) return;
    try {
        nbody::check_device(engine, member.simulation.start());
        passed.insert(kind_of(model));
    } catch (const DeviceError&) {
        throw;
    } catch (const Error&) {
        if (on_failure_ == OnFailure::raise) throw;  // otherwise the member meets it in its own steps
    }
}

void Batch::use_engine(const cl_util::Engine& engine) {
    stepper_ = Stepper(engine, members_.size() + expected_);
    engine_ = engine;
    for (auto& [index, member] : members_) {
        passed_.insert(kind_of(member.simulation.model()));  // a Runner calls check_device() first
        member.stepped.reset();
        member.step = member.simulation.state().step;
    }
    for (Member* member : members_to_step(no_last_step)) attempt(*member, &Batch::admit);
}

void Batch::advance(double seconds) { advance(seconds, no_last_step); }

void Batch::advance(double seconds, std::int64_t last_step) {
    const Stopwatch watch;
    const std::size_t ended_before = ended().size();
    while (!members_to_step(last_step).empty()) {
        advance_to_stops(seconds, last_step);
        if (2 * watch.seconds() >= seconds || ended().size() > ended_before) break;
    }
}

void Batch::wait() { stepper_.wait(); }

void Batch::synchronise() {
    for (auto& [index, member] : members_) attempt(member, &Batch::synchronise);
}

bool Batch::finished() const { return ended().size() == members_.size(); }

double Batch::progress() const {
    double done = 0;
    double left = 0;
    for (const auto& [index, member] : members_) {
        done += member.steps_done();
        left += member.steps_left();
    }
    return finished() ? 1 : done / std::max(done + left, 1.0);
}

std::vector<Batch::Member*> Batch::members_to_step(std::int64_t last_step) {
    std::vector<Member*> chosen;
    std::size_t bodies = 0;
    for (auto& [index, member] : members_) {
        if (member.ended() || member.steps_done() >= static_cast<double>(last_step)) continue;
        if (!stepper_.has_room(chosen.size(), bodies)) break;
        bodies += member.simulation.model().bodies.size();
        chosen.push_back(&member);
    }
    return chosen;
}

// Takes each member towards its next snapshot, look or end, and does the host's work on the way.
void Batch::advance_to_stops(double seconds, std::int64_t last_step) {
    const Stopwatch watch;
    std::vector<Member*> members = members_to_step(last_step);
    for (Member* member : members) attempt(*member, &Batch::depart);
    std::erase_if(members, [](const Member* member) { return member->ended(); });

    std::vector<Stepper::Stride> strides;
    for (const Member* member : members) {
        const Model& model = member->simulation.model();
        const std::int64_t to_stop = next_snapshot_or_end(model, member->step) - member->step;
        const std::int64_t to_last = last_step - static_cast<std::int64_t>(member->steps_done());
        std::int64_t look = member->onlooker ? member->onlooker->next_look(member->step) : no_last_step;
        if (look >= model.dynamics.steps) look = no_last_step;  // the host reads the last step anyway
        strides.push_back({member->stepped.value(), std::min({to_stop, to_last, look - member->step}),
                           std::min(first_tracked_step(model), look)});
    }
    stepper_.advance(strides, seconds);

    for (std::size_t i = 0; i < members.size(); ++i) members[i]->step += strides[i].steps;
    for (Member* member : members) attempt(*member, &Batch::track);
    // A view lasts only until some member arrives.
    std::vector<Member*> unseen;
    for (Member* member : members) {
        if (!member->onlooker) continue;
        if (member->step == member->simulation.model().dynamics.steps) {
            unseen.push_back(member);
        } else if (member->stepped) {
            // Else the wait for the device would pass for the cost of the look.
            if (stepper_.views(*member->stepped) > 0) stepper_.wait();
            show(*member, watch.seconds(), false);
        }
    }
    for (Member* member : members) attempt(*member, &Batch::arrive);
    for (const Member* member : unseen) show(*member, watch.seconds(), false);
}

void Batch::track(Member& member) {
    if (member.step < first_tracked_step(member.simulation.model())) return;  // a view is the onlooker's
    member.simulation.track(stepper_, member.stepped.value(), member.step);
}

void Batch::show(const Member& member, double seconds, bool resting) {
    if (member.failure || (member.stepped && stepper_.has_failed(*member.stepped))) return;
    Sight sight = {member.simulation, member.step, engine_, seconds, resting, {}};
    if (member.step == member.simulation.state().step) {
        sight.read = [&](std::span<SsPhase> bodies) {
            copy_stars_first(member.simulation.model().bodies, bodies);
        };
    } else if (const std::size_t views = stepper_.views(member.stepped.value()); views > 0) {
        sight.read = [&, views](std::span<SsPhase> bodies) {
            stepper_.read_stars(*member.stepped, views - 1, bodies);
        };
    }
    member.onlooker->see(sight);
}

void Batch::admit(Member& member) {
    if (member.stepped) return;
    test_device(engine_, member, passed_);
    member.stepped = stepper_.add(member.simulation.start());
}

void Batch::release(Member& member) {
    if (member.stepped) stepper_.remove(*member.stepped);
    member.stepped.reset();
    member.step = member.simulation.state().step;
}

void Batch::synchronise(Member& member) {
    if (member.stepped && member.step != member.simulation.state().step)
        member.simulation.read(stepper_, *member.stepped, member.step);
}

// A snapshot is written before the step that follows it, so no checkpoint is ever past a missing one.
void Batch::depart(Member& member) {
    if (member.snapshots.due(member.simulation, member.step)) {
        synchronise(member);
        member.snapshots.write(member.simulation);
    }
    admit(member);
}

void Batch::arrive(Member& member) {
    if (!member.stepped) return;
    const bool last = member.step >= member.simulation.model().dynamics.steps;
    if (last || stepper_.has_failed(*member.stepped))
        member.simulation.read(stepper_, *member.stepped, member.step);
    if (!last) return;
    member.simulation.end_pass();
    release(member);
}

void Batch::attempt(Member& member, void (Batch::*work)(Member&)) {
    try {
        (this->*work)(member);
    } catch (const DeviceError&) {
        throw;
    } catch (const Error&) {
        if (on_failure_ == OnFailure::raise) throw;
        member.failure = std::current_exception();
        release(member);
    }
}

}  // namespace starstream::nbody
