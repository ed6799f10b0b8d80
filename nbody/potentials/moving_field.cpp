#include "nbody/potentials/moving_field.hpp"

#include <algorithm>

#include "common/maths.hpp"
#include "nbody/potentials/friction.hpp"
#include "nbody/potentials/kinds/expansions.h"
#include "nbody/potentials/pose.h"

namespace starstream::nbody {
namespace {

/// Of the fourth-order Runge-Kutta steps of the orbits, in Gyr: about half a Myr.
constexpr double orbit_step = 0x1p-11;
constexpr double longest_orbit = 200;

/// Hermite's cubic between two points that are `span` apart in time, at the share `t` of the way.
PhasePoint between(const PhasePoint& from, const PhasePoint& to, double span, double t) {
    PhasePoint point;
    for (const auto axis : {&Vec3::x, &Vec3::y, &Vec3::z}) {
        const SsCubic cubic = ss_hermite(t, from.position.*axis, from.velocity.*axis * span,
                                         to.position.*axis, to.velocity.*axis * span);
        point.position.*axis = cubic.value;
        point.velocity.*axis = cubic.slope / span;
    }
    return point;
}

PhasePoint on_trajectory(const Path& path, double time) {
    const auto& times = path.times;
    const auto next =
        static_cast<std::size_t>(std::upper_bound(times.begin() + 1, times.end() - 1, time) - times.begin());
    const double span = times[next] - times[next - 1];
    // An orbit's step may look a little past the time that was asked for.
    const double t =
        (std::clamp(time, times.front() - orbit_step, times.back() + orbit_step) - times[next - 1]) / span;
    return between(path.points[next - 1], path.points[next], span, t);
}

std::vector<PhasePoint> plus(std::vector<PhasePoint> state, double step,
                             const std::vector<PhasePoint>& rates) {
    for (std::size_t i = 0; i < state.size(); ++i) {
        state[i].position += step * rates[i].position;
        state[i].velocity += step * rates[i].velocity;
    }
    return state;
}

}  // namespace

MovingField::MovingField(const ExternalField& external)
    : field_(external.parts),
      paths_(external.paths),
      host_(paths_.empty() ? std::span<const Part>() : external.parts, std::nullopt) {
    if (paths_.empty()) return;
    State today;
    for (std::size_t i = 0; i < paths_.size(); ++i) {
        carried_.emplace_back(external.parts, i);
        today.push_back(paths_[i].points.front());
    }
    legs_ = {{{today}, {today}}};
    ray_rule_ = gauss_legendre(Ray::size - 1);
    ray_rule_.push_back({1, 0});  // the perturber itself
    if (std::ranges::any_of(paths_, &Path::is_orbit)) check_reaches(paths_, 0);
}

std::vector<Vec3> MovingField::positions(double time, const State& state) const {
    std::vector<Vec3> places(paths_.size());
    for (std::size_t i = 0; i < paths_.size(); ++i)
        places[i] = paths_[i].is_orbit() ? state[i].position : on_trajectory(paths_[i], time).position;
    return places;
}

Vec3 MovingField::frame_acceleration(double time, const std::vector<Vec3>& positions) const {
    Vec3 sum{};
    for (std::size_t i = 0; i < paths_.size(); ++i) {
        if (paths_[i].reflex) sum -= carried_[i].acceleration(carried_[i].motion(time, positions), {});
    }
    return sum;
}

/// Jeans's equation out to infinity, with the radius r / u for u in (0, 1].
double MovingField::dispersion2(double time, Vec3 position) const {
    const double radius = length(position);
    if (!(radius > 0)) return 0;
    Ray ray{position / radius, {}, {}};
    for (std::size_t i = 0; i < Ray::size; ++i) {
        const auto [u, weight] = ray_rule_[i];
        ray.radii[i] = radius / u;
        ray.weights[i] = weight * radius / (u * u);
    }
    const RayProfile profile = profile_along(ray, host_, host_.motion(time));
    return profile.density.back() > 0 ? profile.pressure / profile.density.back() : 0;
}

MovingField::State MovingField::rates(double time, const State& state,
                                      const std::vector<double>& dispersions2) const {
    const std::vector<Vec3> places = positions(time, state);
    const Vec3 frame = frame_acceleration(time, places);
    const Motion motion = host_.motion(time);
    State rates(state.size());
    for (std::size_t i = 0; i < state.size(); ++i) {
        if (!paths_[i].is_orbit()) continue;
        const auto [x, v] = state[i];
        Vec3 sum = host_.acceleration(motion, x) + frame;
        for (std::size_t other = 0; other < state.size(); ++other) {
            if (other != i) sum += carried_[other].acceleration(carried_[other].motion(time, places), x);
        }
        if (const auto& friction = paths_[i].friction; friction && dispersions2[i] > 0) {
            double density = 0;
            host_.density(Simd::scalar, motion, {&x.x, &x.y, &x.z, 1}, &density);
            const double coulomb_log = friction->coulomb_log
                                           ? *friction->coulomb_log
                                           : std::max(0.0, maths::log(length(x) / friction->least_impact));
            sum -= drag(friction->mass, coulomb_log, std::max(density, 0.0), dispersions2[i], v);
        }
        rates[i] = {v, sum};
    }
    return rates;
}

MovingField::State MovingField::advanced(double time, const State& state, double step) const {
    // The dispersion is dear and changes slowly, so that of the step's middle serves for all of it.
    const double middle = time + step / 2;
    std::vector<double> dispersions2(state.size());
    for (std::size_t i = 0; i < state.size(); ++i) {
        if (paths_[i].friction)
            dispersions2[i] = dispersion2(middle, state[i].position + state[i].velocity * (step / 2));
    }
    const State k1 = rates(time, state, dispersions2);
    const State k2 = rates(middle, plus(state, step / 2, k1), dispersions2);
    const State k3 = rates(middle, plus(state, step / 2, k2), dispersions2);
    const State k4 = rates(time + step, plus(state, step, k3), dispersions2);
    return plus(state, step / 6, plus(plus(k1, 1, k4), 2, plus(k2, 1, k3)));
}

std::vector<PhasePoint> MovingField::carriers(double time) const {
    check_reaches(paths_, time);
    State points(paths_.size());
    if (std::ranges::any_of(paths_, &Path::is_orbit)) {
        KeyChecks{"a moving part"}.require(std::abs(time) <= longest_orbit, "time", "within 200 Gyr of today",
                                           time);
        std::vector<State>& leg = legs_[time > 0 ? 1 : 0];
        const double step = time > 0 ? orbit_step : -orbit_step;
        const auto done = static_cast<std::size_t>(time / step);
        while (leg.size() < done + 2)
            leg.push_back(advanced(static_cast<double>(leg.size() - 1) * step, leg.back(), step));
        for (std::size_t i = 0; i < points.size(); ++i)
            points[i] =
                between(leg[done][i], leg[done + 1][i], step, time / step - static_cast<double>(done));
    }
    for (std::size_t i = 0; i < points.size(); ++i) {
        if (!paths_[i].is_orbit()) points[i] = on_trajectory(paths_[i], time);
    }
    return points;
}

Motion MovingField::at(double time) const {
    if (paths_.empty()) return field_.motion(time);
    const std::vector<Vec3> places = positions(time, carriers(time));
    return field_.motion(time, places, frame_acceleration(time, places));
}

Vec3 MovingField::acceleration(const Motion& motion, Vec3 x) const {
    return field_.acceleration(motion, x) + ss_frame_acceleration(motion.data());
}

double MovingField::potential(const Motion& motion, Vec3 x) const {
    return field_.potential(motion, x) - dot(ss_frame_acceleration(motion.data()), x);
}

}  // namespace starstream::nbody
