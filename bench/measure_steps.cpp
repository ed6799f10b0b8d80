// Times the steps of a workunit and prints JSON, for bench/run.py.
#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <ctime>
#include <map>
#include <nlohmann/json.hpp>

#include "bench/ceiling.hpp"
#include "cl_util/open_engine.hpp"
#include "common/text_input.hpp"
#include "nbody/gravity/formulas/direct.h"
#include "nbody/stepping/stepper.hpp"
#include "nbody/workunit/workunit.hpp"

namespace starstream::bench {
namespace {

using cl_util::Engine;
using nbody::Body;
using nlohmann::json;
using Clock = std::chrono::steady_clock;

double seconds_since(Clock::time_point start) {
    return std::chrono::duration<double>(Clock::now() - start).count();
}

double quantile(std::vector<double> values, double share) {
    std::ranges::sort(values);
    return values[static_cast<std::size_t>(share * static_cast<double>(values.size()))];
}

/// The bodies of a workunit after some steps, and the measurements that start from them.
class Snapshot {
public:
    Snapshot(nbody::Workunit workunit, const Engine& engine, double share_of_run)
        : workunit_(std::move(workunit)) {
        const auto skipped =
            static_cast<std::int64_t>(share_of_run * static_cast<double>(workunit_.context.steps));
        auto stepper = start(engine, workunit_.field);
        stepper.advance(skipped);
        stepper.read(0, workunit_.bodies);
        steps_done_ = skipped;
    }

    /// The median of five stretches, and the host's CPU time over all of them.
    [[nodiscard]] json step_time(const Engine& engine, std::int64_t steps) const {
        auto stepper = warm(engine, workunit_.field);
        std::vector<double> times;
        const std::clock_t busy = std::clock();
        const auto begun = Clock::now();
        for (int i = 0; i < 5; ++i) {
            const auto stretch = Clock::now();
            stepper.advance(steps);
            stepper.wait();
            times.push_back(seconds_since(stretch) / static_cast<double>(steps));
        }
        const double cores = static_cast<double>(std::clock() - busy) / CLOCKS_PER_SEC / seconds_since(begun);
        return {{"step_seconds", quantile(times, 0.5)}, {"host_cores", cores}};
    }

    /// The field shares a loop with the integration, which is therefore timed again without a field.
    [[nodiscard]] json phases(const Engine& engine, std::int64_t steps) const {
        auto stepper = warm(engine, workunit_.field);
        const std::map<std::string, double> kernels = profile(stepper, steps);
        nbody::Stepper unfielded = warm(engine, {});
        const double integration = profile(unfielded, steps)["move_bodies"];
        const double sums = kernels.at(kernels.contains("sum_directly") ? "sum_directly" : "walk_groups");
        double total = 0;
        for (const auto& [name, seconds] : kernels) total += seconds;
        return {{"tree", total - sums - kernels.at("move_bodies")},
                {"forces", sums},
                {"field", kernels.at("move_bodies") - integration},
                {"integration", integration},
                {"kernels", kernels}};
    }

    /// The mean launch of the kernel whose launches last longest.
    [[nodiscard]] double longest_launch(const Engine& engine) const {
        auto stepper = warm(engine, workunit_.field);
        std::ignore = stepper.take_profile();
        stepper.advance(2);
        double longest = 0;
        for (const cl_util::KernelTime& time : stepper.take_profile()) {
            longest = std::max(longest, time.seconds / static_cast<double>(time.launches));
        }
        return longest;
    }

    [[nodiscard]] json interactions(const Engine& cpu) const {
        const nbody::Interactions work = warm(cpu, workunit_.field).interactions(0);
        return {{"judged", work.judged},
                {"distant", work.distant},
                {"cells", work.cells},
                {"points", work.points}};
    }

    /// Against the direct sum, for 2,000 bodies. A step this short moves nothing, so from rest the
    /// velocity is the acceleration.
    [[nodiscard]] json force_error(const Engine& engine) const {
        nbody::Context context = workunit_.context;
        context.timestep = 0x1p-600;
        context.lmc = false;
        std::vector<Body> bodies = workunit_.bodies;
        for (Body& body : bodies) body.velocity = {};
        bodies = nbody::evolve(engine, {context, {}, 0, bodies, 0}, 1);

        std::vector<double> errors(std::min<std::size_t>(2000, bodies.size()));
        engine.threads->for_each(errors.size(), [&](std::size_t i, int) {
            const Body& target = bodies[i * (bodies.size() / errors.size())];
            Vec3 exact{};
            for (const Body& source : bodies) {
                exact = ss_add_direct(exact, source.position - target.position, source.mass,
                                      context.softening.between(target.type, source.type));
            }
            errors[i] = length(target.velocity / context.timestep - exact) / length(exact);
        });
        return {{"median", quantile(errors, 0.5)}, {"percentile_99", quantile(errors, 0.99)}};
    }

    [[nodiscard]] json sizes() const {
        return {{"bodies", workunit_.bodies.size()}, {"run_steps", workunit_.context.steps}};
    }

private:
    [[nodiscard]] nbody::Stepper start(const Engine& engine, const nbody::WorkunitField& field) const {
        const nbody::Context& context = workunit_.context;
        nbody::Stepper stepper(engine);
        stepper.add(
            {context, external_field(field, context), context.time_evolve, workunit_.bodies, steps_done_});
        return stepper;
    }

    [[nodiscard]] nbody::Stepper warm(const Engine& engine, const nbody::WorkunitField& field) const {
        auto stepper = start(engine, field);
        stepper.advance(3);
        stepper.wait();
        return stepper;
    }

    static std::map<std::string, double> profile(nbody::Stepper& stepper, std::int64_t steps) {
        std::ignore = stepper.take_profile();
        stepper.advance(steps);
        std::map<std::string, double> seconds;
        for (const cl_util::KernelTime& time : stepper.take_profile()) {
            seconds[time.name] = time.seconds / static_cast<double>(steps);
        }
        return seconds;
    }

    nbody::Workunit workunit_;
    std::int64_t steps_done_ = 0;
};

/// `job` has the keys that bench/nbody.py writes.
json measure(const json& job) {
    cl_util::EngineRequest request;
    request.backend = cl_util::parse_backend(job.at("backend").get<std::string>()).value();
    request.simd = parse_simd(job.at("simd").get<std::string>());
    request.threads = job.at("threads");
    const Engine engine = cl_util::open_engine(request);
    Engine cpu = engine;
    cpu.gpu.reset();

    nbody::Script script;
    script.name = job.at("workunit");
    script.text = read_file(script.name, 1 << 20);
    script.arguments = job.at("arguments");
    script.seed = 1;
    script.threads = engine.threads.get();
    const Snapshot snapshot(nbody::load_workunit(script), engine, job.at("share_of_run"));

    const std::int64_t steps = job.at("steps");
    json result = snapshot.sizes();
    result["device"] = engine.description;
    result.update(snapshot.step_time(engine, steps));
    result["pair_ceiling"] = pair_ceiling(engine);
    result["interactions"] = snapshot.interactions(cpu);
    result["force_error"] = snapshot.force_error(engine);
    request.profiling = true;
    const Engine profiled = engine.gpu ? cl_util::open_engine(request) : engine;
    result["phases"] = snapshot.phases(profiled, steps);
    if (engine.gpu) result["launch_seconds"] = snapshot.longest_launch(profiled);
    return result;
}

}  // namespace
}  // namespace starstream::bench

int main(int argc, char** argv) {
    try {
        if (argc != 2) throw starstream::InputError("it takes one job as JSON; run bench/run.py");
        fmt::print("{}\n", starstream::bench::measure(nlohmann::json::parse(argv[1])).dump());
        return 0;
    } catch (const std::exception& error) {
        fmt::print(stderr, "measure_steps: {}\n", error.what());
        return 1;
    }
}
