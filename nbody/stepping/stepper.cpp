#include "nbody/stepping/stepper.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "nbody/stepping/leapfrog.hpp"

namespace starstream::nbody {
namespace {

constexpr std::size_t most_members_in_flight = 128;

Window window_of(const Start& start) {
    if (start.window == nullptr) return {start.steps_done, {}, 0, {}};
    return {start.window->first_step, start.window->rule, start.window->left, {}};
}

std::vector<std::uint32_t> stars_first(std::span<const Body> bodies) {
    std::uint32_t star = 0;
    auto dark = static_cast<std::uint32_t>(std::ranges::count(bodies, false, &Body::dark));
    std::vector<std::uint32_t> places(bodies.size());
    std::ranges::transform(bodies, places.begin(),
                           [&](const Body& body) { return body.dark() ? dark++ : star++; });
    return places;
}

void store(std::span<const SsPhase> phases, std::vector<PhasePoint>& points) {
    points.resize(phases.size());
    for (std::size_t i = 0; i < phases.size(); ++i) points[i] = {phases[i].position, phases[i].velocity};
}

bool moves_on_gpu(const cl_util::Engine& engine) { return engine.gpu && engine.gpu->has_doubles(); }

void rethrow_failure(const Run& run) {
    if (run.failure) std::rethrow_exception(run.failure);
}

}  // namespace

Run::Run(const Start& start)
    : gravity(gravity_settings(start.dynamics, start.bodies)),
      schedule(start.field, start.dynamics.timestep, start.present_time),
      clock(window_of(start), start.dynamics.timestep, start.dynamics.steps,
            !gravity.direct && !start.field.needs_cpu()),
      last_step(start.dynamics.steps),
      view_places(stars_first(start.bodies)) {}

Stepper::Stepper(cl_util::Engine engine, std::size_t members)
    : engine_(std::move(engine)), expected_(members) {}
Stepper::~Stepper() = default;
Stepper::Stepper(Stepper&&) noexcept = default;

Stepper& Stepper::operator=(Stepper&&) noexcept = default;

// A CPU is best used by one run at a time, which then stays in its caches.
bool Stepper::has_room(std::size_t members, std::size_t bodies) const {
    return members == 0 || (moves_on_gpu(engine_) && members < most_members_in_flight &&
                            bodies + bodies / members <= bodies_in_flight(*engine_.gpu));
}

Stepper::Member Stepper::add(const Start& start) {
    auto run = std::make_unique<Run>(start);
    std::vector<SsPhase> bodies = phases_of(start.bodies);
    if (start.window != nullptr) {
        std::ranges::transform(start.window->start, bodies.begin(), [](const PhasePoint& point) {
            return SsPhase{point.position, point.velocity};
        });
    }
    place(*run, start, bodies);
    const Member member = next_member_++;
    Stride catching_up = {member, start.steps_done - run->clock.step()};
    runs_.emplace(member, std::move(run));
    take({&catching_up, 1});
    return member;
}

void Stepper::place(Run& run, const Start& start, std::span<const SsPhase> bodies) {
    const auto admits = [&](const std::unique_ptr<Leapfrog>& leapfrog) {
        run.leapfrog = leapfrog.get();
        return leapfrog->admit(run, start, bodies);
    };
    const bool on_gpu = moves_on_gpu(engine_) && !bodies.empty() && !start.field.needs_cpu();
    if (on_gpu && std::ranges::any_of(leapfrogs_, admits)) return;

    std::size_t slots = 1;
    while (slots < std::max(expected_, runs_.size()) && has_room(slots, slots * bodies.size())) ++slots;
    auto leapfrog =
        on_gpu ? make_gpu_leapfrog(engine_, run, static_cast<int>(slots)) : make_cpu_leapfrog(engine_);
    admits(leapfrog);
    leapfrogs_.push_back(std::move(leapfrog));
}

void Stepper::remove(Member member) {
    const Run& run = *runs_.at(member);
    if (!run.leapfrog->release(run))
        std::erase_if(leapfrogs_, [&](const auto& leapfrog) { return leapfrog.get() == run.leapfrog; });
    runs_.erase(member);
}

void Stepper::advance(std::span<Stride> strides, double seconds) {
    std::map<Leapfrog*, std::vector<Run*>> together;
    for (const Stride& stride : strides) {
        Run& run = *runs_.at(stride.member);
        run.goal = run.clock.step() + (seconds > 0 ? stride.steps : std::min<std::int64_t>(stride.steps, 1));
        run.watched_from = stride.watched_from;
        run.views.clear();
        if (stride.steps > 0 && !run.failure) together[run.leapfrog].push_back(&run);
    }
    for (Stride& stride : strides) stride.steps = -runs_.at(stride.member)->clock.step();
    for (const auto& [leapfrog, runs] : together)
        leapfrog->advance(runs, seconds / static_cast<double>(together.size()));
    for (Stride& stride : strides) stride.steps += runs_.at(stride.member)->clock.step();
}

void Stepper::take(std::span<Stride> strides) {
    const auto unfinished = [&](const Stride& stride) {
        return stride.steps > 0 && !has_failed(stride.member);
    };
    while (std::ranges::any_of(strides, unfinished)) {
        std::vector<Stride> taken(strides.begin(), strides.end());
        advance(taken, 1);
        for (std::size_t i = 0; i < strides.size(); ++i) strides[i].steps -= taken[i].steps;
    }
}

void Stepper::advance(std::int64_t steps) {
    std::vector<Stride> strides;
    for (const auto& [member, run] : runs_) strides.push_back({member, steps});
    take(strides);
}

void Stepper::wait() {
    if (engine_.gpu) engine_.gpu->finish();
}

bool Stepper::has_failed(Member member) const { return runs_.at(member)->failure != nullptr; }

void Stepper::read(Member member, std::span<Body> bodies, Window* window) {
    Run& run = *runs_.at(member);
    std::vector<SsPhase> room;
    std::span<const SsPhase> phases;
    run.attempt([&] { phases = run.leapfrog->read_present(run, room); });
    rethrow_failure(run);
    for (std::size_t i = 0; i < phases.size(); ++i) {
        if (is_finite(phases[i].position) && is_finite(phases[i].velocity)) continue;
        throw DivergenceError(fmt::format("the simulation diverged: body {} is not finite after {} steps",
                                          i + 1, run.clock.step()));
    }
    // Nothing is overwritten until the device has given all.
    std::vector<SsPhase> start_room;
    std::span<const SsPhase> starts;
    if (window != nullptr && !run.clock.is_settled()) starts = run.leapfrog->read_start(run, start_room);
    for (std::size_t i = 0; i < phases.size(); ++i) {
        bodies[i].position = phases[i].position;
        bodies[i].velocity = phases[i].velocity;
    }
    if (window == nullptr) return;
    room = std::vector<SsPhase>();
    *window = run.clock.window();
    store(starts, window->start);
}

std::size_t Stepper::views(Member member) const { return runs_.at(member)->views.size(); }

void Stepper::read_stars(Member member, std::size_t view, std::span<SsPhase> stars) {
    const Run& run = *runs_.at(member);
    rethrow_failure(run);
    run.leapfrog->read_stars(run, run.views.at(view), stars);
}

void Stepper::read_view(Member member, std::size_t view, std::vector<PhasePoint>& bodies) {
    const Run& run = *runs_.at(member);
    rethrow_failure(run);
    std::vector<SsPhase> room;
    store(run.leapfrog->read_view(run, run.views.at(view), room), bodies);
}

std::vector<cl_util::KernelTime> Stepper::take_profile() {
    std::vector<cl_util::KernelTime> profile;
    if (engine_.gpu) profile = engine_.gpu->take_profile();
    for (const auto& leapfrog : leapfrogs_)
        std::ranges::move(leapfrog->take_profile(), std::back_inserter(profile));
    return profile;
}

Interactions Stepper::interactions(Member member) const { return runs_.at(member)->leapfrog->interactions(); }

std::vector<Body> evolve(const cl_util::Engine& engine, const Start& start, std::int64_t steps) {
    Stepper stepper(engine);
    const Stepper::Member member = stepper.add(start);
    stepper.advance(steps);
    std::vector<Body> bodies(start.bodies.begin(), start.bodies.end());
    stepper.read(member, bodies);
    return bodies;
}

}  // namespace starstream::nbody
