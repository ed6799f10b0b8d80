#include "tests/stepping/fixtures.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "nbody/initial_conditions/generators.hpp"

namespace starstream::nbody::testing {

Problem sphere(std::size_t count, Vec3 centre) {
    Random random(7);
    Problem problem;
    problem.bodies = plummer_sphere({.count = count, .position = centre}, 60, 0.3, random);
    problem.context.timestep = 5e-4;
    problem.context.steps = 100;
    problem.context.time_evolve = 0.05;
    problem.context.softening = {{1e-3}};
    problem.context.theta = 1;
    return problem;
}

Problem with_types(Problem problem, int count) {
    Softening softening{.eps2 = {}};
    for (int row = 1; row <= count; ++row) {
        softening.types.push_back(row);
        for (int column = 1; column <= count; ++column)
            softening.eps2.push_back(
                std::ldexp(1e-5 * (1 + row * column / 4096.0), 13 * (row + column - 2) % 14));
    }
    problem.context.softening = softening;
    for (std::size_t i = 0; i < problem.bodies.size(); ++i) {
        const auto number = static_cast<int>(i);
        problem.bodies[i].type = number < count ? number + 1 : std::min(std::countr_zero(i) + 1, count);
    }
    return problem;
}

Problem in_galaxy(Problem problem) {
    Potential galaxy;
    galaxy.spherical = {SphericalKind::hernquist, 1.5e5, 0.7};
    galaxy.disk = {DiskKind::miyamoto_nagai, 4.4e5, 6.5, 0.26};
    galaxy.disk2 = {DiskKind::orbiting_bar, 4e4, 5, 0, 40, 0.5};
    galaxy.halo.kind = HaloKind::nfw;
    galaxy.halo.vhalo = 120;
    galaxy.halo.scale_length = 22;
    problem.field.potential = galaxy;
    LmcStart lmc = {{-1, -41, -28}, {-57, -226, 221}, {}};
    for (int n = 0; n <= problem.context.steps; ++n) lmc.shifts.push_back({5.0 + n, 140, 95.0 - n});
    problem.field.lmc = lmc;
    problem.context.lmc = true;
    problem.context.lmc_mass = 4.5e5;
    problem.context.lmc_scale = 15;
    return problem;
}

std::vector<Body> evolve(const cl_util::Engine& engine, const Problem& problem, std::int64_t steps,
                         std::int64_t steps_done) {
    return nbody::evolve(
        engine,
        {problem.context, problem.external(), problem.context.time_evolve, problem.bodies, steps_done},
        steps);
}

std::vector<Vec3> self_gravity(const cl_util::Engine& engine, Problem problem, double travel) {
    problem.context.timestep = 0x1p-600;
    for (Body& body : problem.bodies) body.velocity = {};
    problem.context.steps = 1;
    const Window window = {.first_step = 0, .rule = {1, travel}, .left = 2, .start = {}};
    std::vector<Vec3> accelerations;
    for (const Body& body :
         nbody::evolve(engine, {problem.context, problem.external(), 0, problem.bodies, 0, &window}, 1))
        accelerations.push_back(body.velocity * 0x1p600);
    return accelerations;
}

std::optional<std::size_t> first_difference(const std::vector<Body>& a, const std::vector<Body>& b) {
    const auto bits = [](const Body& body) {
        return std::bit_cast<std::array<std::uint64_t, 6>>(std::array{body.position, body.velocity});
    };
    for (std::size_t i = 0; i < a.size(); ++i) {
        if (bits(a[i]) != bits(b.at(i))) return i;
    }
    return std::nullopt;
}

}  // namespace starstream::nbody::testing
