#include <algorithm>
#include <cstring>

#include "common/error.hpp"
#include "common/random.hpp"
#include "nbody/gravity/settings.hpp"
#include "nbody/stepping/stepper.hpp"

namespace starstream::nbody {
namespace {

/// A clump with a sparse envelope, which meets every verdict of the walk and each of the job's softenings.
std::vector<Body> test_bodies(std::size_t count, const Softening& softening) {
    const std::vector<std::int32_t> types =
        softening.types.empty() ? std::vector{star_type, dark_type} : softening.types;
    Random random(1);
    const auto in_cube = [&] {
        const double x = random.close_open();
        const double y = random.close_open();
        const double z = random.close_open();
        return Vec3{x - 0.5, y - 0.5, z - 0.5};
    };
    std::vector<Body> bodies(count);
    for (Body& body : bodies) {
        const double size = 1 / (random.close_open() + 0.02);
        body.position = Vec3{14, -9, 6} + size * in_cube();
        body.velocity = 20 * in_cube();
        body.mass = 0.1 * random.close_open();
        body.type = types[static_cast<std::size_t>(random.close_open() * static_cast<double>(types.size()))];
    }
    return bodies;
}

bool same_bits(const Body& a, const Body& b) {
    const auto same = [](Vec3 u, Vec3 v) {
        return ss_double_bits(u.x) == ss_double_bits(v.x) && ss_double_bits(u.y) == ss_double_bits(v.y) &&
               ss_double_bits(u.z) == ss_double_bits(v.z);
    };
    return same(a.position, b.position) && same(a.velocity, b.velocity);
}

}  // namespace

void check_device(const cl_util::Engine& engine, const Dynamics& dynamics, const ExternalField& field) {
    if (!engine.gpu || field.needs_cpu()) return;
    cl_util::Engine cpu = engine;
    cpu.gpu.reset();
    const auto run = [&](const cl_util::Engine& where, std::span<const Body> bodies) {
        return evolve(where, {dynamics, field, dynamics.time_evolve, bodies, 0},
                      std::clamp<std::int64_t>(dynamics.steps, 1, 2));
    };
    // A job of few bodies takes the direct sum whatever its criterion, so both sizes are tried.
    for (const std::size_t count : {33, 701}) {
        const std::vector<Body> start = test_bodies(count, dynamics.softening);
        const std::vector<Body> expected = run(cpu, start);
        bool agrees = false;
        try {
            agrees = std::ranges::equal(run(engine, start), expected, same_bits);
        } catch (const DivergenceError&) {
            // The CPU stayed finite, so this too is the device's fault.
        }
        if (!agrees)
            throw DeviceError(engine.description + " failed its self-test: its bits differ from the CPU's");
    }
}

}  // namespace starstream::nbody
