#include <algorithm>
#include <iterator>

#include "common/error.hpp"
#include "common/known_answer.hpp"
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

/// All that two members give in a window of two steps and the step after it, which needs a survey.
/// A field may end with the job's steps.
std::vector<double> evidence(const cl_util::Engine& engine, const Start& job, std::vector<Body> bodies) {
    const Window window = {.first_step = 0, .rule = {.steps = 2, .travel = 0.05}, .left = 1, .start = {}};
    const std::int64_t steps = std::clamp<std::int64_t>(job.dynamics.steps, 1, 3);
    const std::size_t counts[] = {bodies.size(), bodies.size() - bodies.size() / 32};
    Stepper stepper(engine, std::size(counts));
    for (const std::size_t count : counts)
        stepper.add({job.dynamics, job.field, job.present_time, std::span(bodies).first(count), 0, &window});

    std::vector<double> numbers;
    for (std::int64_t step = 0; step < steps; ++step) {
        stepper.advance(1);
        for (Stepper::Member member = 0; member < std::size(counts); ++member) {
            Window reached;
            stepper.read(member, std::span(bodies).first(counts[member]), &reached);
            numbers.push_back(reached.rule.travel);
            for (const Body& body : bodies) {
                for (const Vec3 v : {body.position, body.velocity})
                    numbers.insert(numbers.end(), {v.x, v.y, v.z});
            }
        }
    }
    return numbers;
}

}  // namespace

void check_cpu(const cl_util::Engine& engine) {
    static KnownAnswer known(0x2c12e4f80a5b3bc0);
    known.check(engine.simd, [&] {
        const Dynamics dynamics = {
            .time_evolve = 3e-3, .timestep = 1e-3, .steps = 3, .softening = {{1e-5}}, .theta = 1};
        const ExternalField galaxy = {{{"Hernquist", {1.5e5, 0.7}},
                                       {"MiyamotoNagai", {4.5e5, 6.5, 0.26}},
                                       {"NFW", {2e6, 16, 1, 1, 0.9}}}};
        const std::vector<Body> bodies = test_bodies(400, dynamics.softening);
        return evidence(engine, {dynamics, galaxy, 0, bodies, 0}, bodies);
    });
}

void check_device(const cl_util::Engine& engine, const Start& job) {
    if (!engine.gpu || job.field.needs_cpu()) return;
    if (!engine.gpu->has_doubles() && sums_directly(job.dynamics, job.bodies.size())) return;
    cl_util::Engine cpu = engine;
    cpu.gpu.reset();
    // Beyond 1,024 bodies the spans outgrow a tile, and beyond 4,096 the sort takes a second pass.
    const std::size_t most = sums_directly(job.dynamics, job.bodies.size()) ? 701 : 4300;
    const std::vector<Body> start =
        test_bodies(std::clamp<std::size_t>(job.bodies.size(), 33, most), job.dynamics.softening);
    const std::vector<double> expected = evidence(cpu, job, start);
    bool agrees = false;
    try {
        agrees =
            std::ranges::equal(evidence(engine, job, start), expected, {}, ss_double_bits, ss_double_bits);
    } catch (const DivergenceError&) {
        // The CPU stayed finite, so this too is the device's fault.
    }
    if (!agrees)
        throw DeviceError(engine.description + " failed its self-test: its bits differ from the CPU's");
}

}  // namespace starstream::nbody
