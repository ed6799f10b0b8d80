#include "nbody/stepping/stepper.hpp"

#include <algorithm>
#include <utility>

#include "nbody/stepping/leapfrog.hpp"

namespace starstream::nbody {

Stepper::Stepper(cl_util::Engine engine) : engine_(std::move(engine)) {}
Stepper::~Stepper() = default;
Stepper::Stepper(Stepper&&) noexcept = default;
Stepper& Stepper::operator=(Stepper&&) noexcept = default;

// A CPU is best used by one run at a time, which then stays in its caches.
bool Stepper::has_room(std::size_t members, std::size_t bodies) const {
    constexpr std::size_t most_members = 16;
    constexpr std::size_t most_bodies = std::size_t{1} << 18;
    return members == 0 || (engine_.gpu && members < most_members && bodies < most_bodies);
}

Stepper::Member Stepper::add(const Start& start) {
    const bool on_gpu = engine_.gpu && !start.bodies.empty() && !start.field.needs_cpu();
    runs_.emplace(next_member_,
                  Run{on_gpu ? make_gpu_leapfrog(engine_, start) : make_cpu_leapfrog(engine_, start)});
    return next_member_++;
}

void Stepper::remove(Member member) { runs_.erase(member); }

void Stepper::advance(std::span<const Stride> strides) {
    for (const auto [member, steps] : strides) {
        Run& run = runs_.at(member);
        try {
            if (!run.failure) run.leapfrog->advance(steps);
        } catch (const DeviceError&) {
            throw;
        } catch (const Error&) {
            run.failure = std::current_exception();
        }
    }
}

void Stepper::advance(std::int64_t steps) {
    std::vector<Stride> strides;
    for (const auto& [member, run] : runs_) strides.push_back({member, steps});
    advance(strides);
}

void Stepper::wait() {
    for (const auto& [member, run] : runs_) run.leapfrog->wait();
}

bool Stepper::has_failed(Member member) const { return runs_.at(member).failure != nullptr; }

void Stepper::read(Member member, std::span<Body> bodies) {
    const Run& run = runs_.at(member);
    if (run.failure) std::rethrow_exception(run.failure);
    run.leapfrog->read(bodies);
}

std::vector<cl_util::KernelTime> Stepper::take_profile() {
    std::vector<cl_util::KernelTime> profile;
    for (const auto& [member, run] : runs_)
        std::ranges::move(run.leapfrog->take_profile(), std::back_inserter(profile));
    return profile;
}

Interactions Stepper::interactions(Member member) const { return runs_.at(member).leapfrog->interactions(); }

std::vector<Body> evolve(const cl_util::Engine& engine, const Start& start, std::int64_t steps) {
    Stepper stepper(engine);
    const Stepper::Member member = stepper.add(start);
    stepper.advance(steps);
    std::vector<Body> bodies(start.bodies.begin(), start.bodies.end());
    stepper.read(member, bodies);
    return bodies;
}

}  // namespace starstream::nbody
