#include "nbody/gravity/settings.hpp"

#include <algorithm>
#include <cmath>

namespace starstream::nbody {
namespace {

/// Below this the tree's error would be that of single precision, and no longer fall with theta.
constexpr double least_tree_theta = 0.15;

/// The coefficients and powers are fitted so that the median and 99th-percentile errors stay below
/// those of MilkyWay@home's most accurate criterion with quadrupoles; see docs/gravity.md.
SsOpening opening_for(double theta) {
    const double theta2 = theta * theta;
    const double theta6 = theta2 * theta2 * theta2;
    return {.angle2 = static_cast<float>(0.8 * theta2),  // the multipole series diverges beyond 1
            .distant2 = static_cast<float>(0.2 * theta2),
            // Offsets are then good to 1e-4 of the softening, well within the tree's own error.
            .compact2 = theta < 0.6 ? 0.0F : 0x1p22F,
            .quadrupole = ss_fixed_log2(static_cast<float>(0.022 * theta6)),
            .monopole = ss_fixed_log2(static_cast<float>(0.005 * theta6)),
            .series = ss_fixed_log2(static_cast<float>(0.0002 * theta6)),
            .neighbour = ss_fixed_log2(static_cast<float>(1e-3 * theta2 * theta)),
            .mean_mass = 0};
}

float tree_mass(const GravitySettings& settings, double mass) {
    constexpr double bias = 0x1p52 * SS_MASS_GRAIN;
    return static_cast<float>((ss_clamp(mass / settings.mass_unit, 0, 2 * SS_TOTAL_MASS) + bias) - bias);
}

}  // namespace

bool sums_directly(const Dynamics& dynamics, std::size_t bodies) {
    return dynamics.criterion == Criterion::exact || dynamics.theta < least_tree_theta ||
           bodies <= SS_GROUP_SIZE;
}

GravitySettings gravity_settings(const Dynamics& dynamics, std::span<const Body> bodies) {
    double total = 0;
    for (const Body& body : bodies) total += body.mass;

    GravitySettings settings;
    settings.direct = sums_directly(dynamics, bodies.size());
    settings.classes = softening_classes(dynamics.softening, bodies);
    settings.least_eps2 = std::ranges::min(settings.classes.eps2);
    settings.least_softening = std::sqrt(settings.least_eps2);
    constexpr ss_u64 exponent_bits = ss_u64{0x7ff} << 52;
    settings.mass_unit =
        ss_bits_double(ss_double_bits(std::clamp(total, 1e-200, 1e200)) & exponent_bits) / SS_TOTAL_MASS;
    settings.opening = opening_for(std::min(dynamics.theta, 1.0));
    settings.opening.mean_mass = ss_fixed_log2(
        tree_mass(settings, total / static_cast<double>(std::max<std::size_t>(bodies.size(), 1))));
    settings.window_limits = window_limits(dynamics.theta, dynamics.timestep, bodies.size());
    return settings;
}

std::vector<SsPhase> phases_of(std::span<const Body> bodies) {
    std::vector<SsPhase> phases(bodies.size());
    std::ranges::transform(bodies, phases.begin(), [](const Body& body) {
        return SsPhase{body.position, body.velocity};
    });
    return phases;
}

ss_u32 magnitude_sum(const GravitySettings& settings, std::span<const SsPhase> bodies) {
    ss_u32 sum = 0;
    for (const auto& [at, velocity] : bodies) sum += ss_magnitude(at.x, at.y, at.z, settings.least_softening);
    return sum;
}

std::vector<double> direct_masses(std::span<const Body> bodies) {
    std::vector<double> masses(bodies.size());
    std::ranges::transform(bodies, masses.begin(), &Body::mass);
    return masses;
}

std::vector<float> tree_masses(const GravitySettings& settings, std::span<const Body> bodies) {
    std::vector<float> masses(bodies.size());
    std::ranges::transform(bodies, masses.begin(),
                           [&](const Body& body) { return tree_mass(settings, body.mass); });
    return masses;
}

SsSurvey survey_of(ThreadPool& threads, const GravitySettings& settings, const SsFrame& frame,
                   std::span<const SsVoter> groups, const ss_u32* order, const SsPhase* bodies) {
    std::vector<SsVote> votes(groups.size());
    threads.for_ranges(groups.size(), 16, [&](std::size_t begin, std::size_t end, int) {
        for (std::size_t i = begin; i < end; ++i)
            votes[i] = ss_vote(&settings.window_limits, frame, groups[i], order, bodies);
    });
    SsSurvey survey{};
    for (const SsVote& vote : votes) {
        survey.bodies[vote.steps] += vote.bodies;
        survey.log_speeds[vote.steps] += vote.bodies * vote.log_speed;
    }
    return survey;
}

}  // namespace starstream::nbody
