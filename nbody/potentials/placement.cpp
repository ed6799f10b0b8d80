#include "nbody/potentials/placement.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "nbody/potentials/orbits.hpp"

namespace starstream::nbody {
namespace {

constexpr double longest_suggestion = 0x1p-9;
constexpr double shortest_suggestion = 0x1p-15;
constexpr double tolerated_error = 2e-4;

/// Near the centre the error is measured against this radius, in kpc.
constexpr double least_orbit_size = 1;

void check_point(const KeyChecks& check, const PhasePoint& point) {
    check.finite("position", point.position);
    check.finite("velocity", point.velocity);
}

/// Whether the orbit with a step is near enough to that with half of it, which has a quarter of its error.
bool is_resolved(const std::vector<PhasePoint>& coarse, const std::vector<PhasePoint>& fine) {
    double size = least_orbit_size;
    double gap = 0;
    for (std::size_t i = 0; i < fine.size(); ++i) {
        size = std::max(size, length(fine[i].position));
        gap = std::max(gap, length(fine[i].position - coarse[i].position));
    }
    return gap <= 0.75 * tolerated_error * size;
}

}  // namespace

std::vector<PhasePoint> follow_orbit(const MovingField& field, PhasePoint start,
                                     std::span<const double> times, double longest_step,
                                     const std::function<void()>& poll) {
    const KeyChecks check{"orbit"};
    check_point(check, start);
    check.positive("timestep", longest_step);
    for (const double time : times) check.finite("times", time);
    if (times.empty()) return {};
    Orbiter point{start, field.acceleration(field.at(times[0]), start.position)};
    std::vector<PhasePoint> points = {start};
    std::int64_t taken = 0;
    for (std::size_t i = 1; i < times.size(); ++i) {
        const double span = times[i] - times[i - 1];
        check_span(check, "duration", std::abs(span), longest_step);
        // Rounding must not add a step to a span that holds a whole number of them.
        const double steps = std::ceil(std::abs(span) / longest_step * (1 - 1e-9));
        const double dt = span / steps;
        for (std::int64_t n = 1; n <= static_cast<std::int64_t>(steps); ++n) {
            if (poll && taken++ % orbit_steps_per_poll == 0) poll();
            point.kick_and_drift(dt);
            point.acceleration =
                field.acceleration(field.at(times[i - 1] + static_cast<double>(n) * dt), point.position);
            point.kick(dt);
        }
        points.push_back({point.position, point.velocity});
    }
    return points;
}

PhasePoint rewind(const ExternalField& field, double timestep, double present_time, std::int64_t steps,
                  PhasePoint end, const std::function<void()>& poll) {
    const KeyChecks check{"rewind"};
    check_point(check, end);
    check.positive("timestep", timestep);
    check.finite("present_time", present_time);
    check.require(steps >= 0 && steps <= max_orbit_steps, "steps",
                  fmt::format("from 0 to {}", max_orbit_steps), static_cast<double>(steps));
    const FieldSchedule schedule(field, timestep, present_time);
    Orbiter point{end, schedule.moving().acceleration(schedule.after(steps), end.position)};
    for (std::int64_t n = steps - 1; n >= 0; --n) {
        if (poll && n % orbit_steps_per_poll == 0) poll();
        point.kick_and_drift(-timestep);
        point.acceleration = schedule.moving().acceleration(schedule.after(n), point.position);
        point.kick(-timestep);
    }
    return {point.position, point.velocity};
}

double suggested_timestep(const MovingField& field, PhasePoint start, double from, double to,
                          const std::function<void()>& poll) {
    check_span({"suggested_timestep"}, "duration", std::abs(to - from), longest_suggestion);
    // Each Gyr starts anew from the finer orbit, so that chaos does not pass for an error of the step.
    const auto stretches = static_cast<int>(std::ceil(std::abs(to - from)));
    const double span = (to - from) / stretches;
    const double samples = std::ceil(std::abs(span) / longest_suggestion);
    double step = longest_suggestion;
    for (int stretch = 0; stretch < stretches; ++stretch) {
        // A short run has samples that are closer than the longest step, and all steps shrink with them.
        const double shrink = std::abs(span) / (samples * longest_suggestion);
        std::vector<double> times;
        for (int i = 0; i <= static_cast<int>(samples); ++i)
            times.push_back(from + span * (stretch + i / samples));
        std::vector<PhasePoint> orbit = follow_orbit(field, start, times, step * shrink, poll);
        while (step > shortest_suggestion) {
            const std::vector<PhasePoint> coarse =
                std::exchange(orbit, follow_orbit(field, start, times, step * shrink / 2, poll));
            if (is_resolved(coarse, orbit)) break;
            step /= 2;
        }
        start = orbit.back();
    }
    return step;
}

}  // namespace starstream::nbody
