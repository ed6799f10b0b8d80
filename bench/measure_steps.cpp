// Times the steps of a workunit and prints JSON, for bench/run.py.
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "bench/ceiling.hpp"
#include "cl_util/open_engine.hpp"
#include "common/stopwatch.hpp"
#include "common/text_input.hpp"
#include "nbody/gravity/formulas/direct.h"
#include "nbody/stepping/stepper.hpp"
#include "nbody/workunit/load_model.hpp"

namespace starstream::bench {
namespace {

using cl_util::Engine;
using nbody::Body;
using nlohmann::json;

double quantile(std::vector<double> values, double share) {
    std::ranges::sort(values);
    return values[static_cast<std::size_t>(share * static_cast<double>(values.size()))];
}

json spread(const std::vector<double>& errors) {
    return {{"median", quantile(errors, 0.5)}, {"percentile_99", quantile(errors, 0.99)}};
}

/// The bodies of a workunit after some steps, and the measurements that start from them.
class Snapshot {
public:
    Snapshot(nbody::Model model, const Engine& engine, double share_of_run) : model_(std::move(model)) {
        const auto skipped =
            static_cast<std::int64_t>(share_of_run * static_cast<double>(model_.dynamics.steps));
        model_.bodies = evolve(engine, start_of(model_), skipped);
        steps_done_ = skipped;
    }

    /// Of each of `members` copies in a batch: the median of three stretches.
    [[nodiscard]] json step_time(const Engine& engine, std::int64_t steps, int members) const {
        nbody::Stepper stepper = warm(engine, members);
        std::vector<double> times;
        for (int i = 0; i < 3; ++i) {
            const Stopwatch watch;
            stepper.advance(steps);
            stepper.wait();
            times.push_back(watch.seconds() / static_cast<double>(steps * members));
        }
        std::vector<Body> bodies = model_.bodies;
        nbody::Window window;
        stepper.read(0, bodies, &window);
        return {{"step_seconds", quantile(times, 0.5)}, {"window", window.rule.steps}};
    }

    /// Each phase's or kernel's share of a step, and the longest of their mean launches.
    [[nodiscard]] json phases(const Engine& engine, std::int64_t steps, int members) const {
        nbody::Stepper stepper = warm(engine, members);
        std::ignore = stepper.take_profile();
        stepper.advance(steps);
        std::map<std::string, double> seconds;
        double longest = 0;
        for (const cl_util::KernelTime& time : stepper.take_profile()) {
            seconds[time.name] = time.seconds / static_cast<double>(steps * members);
            if (time.launches > 0)
                longest = std::max(longest, time.seconds / static_cast<double>(time.launches));
        }
        return {{"phases", seconds}, {"launch_seconds", longest}};
    }

    [[nodiscard]] json interactions(const Engine& cpu) const {
        nbody::Stepper stepper(cpu);
        stepper.add(start_of(model_));
        stepper.advance(1);
        const nbody::Interactions work = stepper.interactions(0);
        return {{"judged", work.judged},
                {"distant", work.distant},
                {"cells", work.cells},
                {"points", work.points},
                {"neighbours", work.neighbours}};
    }

    /// Against the direct sum, for 2,000 bodies. A step this short moves nothing, so from rest the
    /// velocity is the acceleration.
    [[nodiscard]] json force_error(const Engine& engine) const {
        nbody::Dynamics dynamics = model_.dynamics;
        dynamics.timestep = 0x1p-600;
        dynamics.steps = 1;
        std::vector<Body> bodies = model_.bodies;
        for (Body& body : bodies) body.velocity = {};
        bodies = nbody::evolve(engine, {dynamics, {}, 0, bodies, 0}, 1);

        std::vector<double> errors(std::min<std::size_t>(2000, bodies.size()));
        engine.threads->for_each(errors.size(), [&](std::size_t i, int) {
            const Body& target = bodies[i * (bodies.size() / errors.size())];
            Vec3 exact{};
            for (const Body& source : bodies) {
                exact = ss_add_direct(exact, source.position - target.position, source.mass,
                                      dynamics.softening.between(target.type, source.type));
            }
            errors[i] = length(target.velocity / dynamics.timestep - exact) / length(exact);
        });
        return spread(errors);
    }

    /// Of the velocity that self-gravity gives in 64 steps. The reference is a tree of theta = 0.35 at every
    /// step, which is good to 3e-5.
    [[nodiscard]] json drift_error(const Engine& engine) const {
        constexpr std::int64_t steps = 64;
        nbody::Model model = model_;
        model.dynamics.steps = steps_done_ + steps;
        const std::vector<Body> got = evolve(engine, start_of(model), steps);
        const nbody::Window single_steps = {steps_done_, {}, steps + 1, {}};
        model.dynamics.theta = 0.35;
        const std::vector<Body> exact = evolve(engine, start_of(model, &single_steps), steps);
        for (Body& body : model.bodies) body.mass = 0;
        model.dynamics.theta = 1;
        const std::vector<Body> coasted = evolve(engine, start_of(model), steps);
        std::vector<double> errors;
        for (std::size_t i = 0; i < got.size(); ++i)
            errors.push_back(length(got[i].velocity - exact[i].velocity) /
                             length(exact[i].velocity - coasted[i].velocity));
        return spread(errors);
    }

    [[nodiscard]] json sizes() const {
        return {{"bodies", model_.bodies.size()}, {"run_steps", model_.dynamics.steps}};
    }

private:
    [[nodiscard]] nbody::Start start_of(const nbody::Model& model,
                                        const nbody::Window* window = nullptr) const {
        return {model.dynamics, model.field, model.dynamics.time_evolve, model.bodies, steps_done_, window};
    }

    [[nodiscard]] nbody::Stepper warm(const Engine& engine, int members) const {
        nbody::Stepper stepper(engine, members);
        for (int i = 0; i < members; ++i) stepper.add(start_of(model_));
        stepper.advance(nbody::longest_window);
        stepper.wait();
        return stepper;
    }

    nbody::Model model_;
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
    const Snapshot snapshot(to_model(load_workunit(script)), engine, job.at("share_of_run"));

    json result = snapshot.sizes();
    result["device"] = engine.description;
    const std::int64_t steps = job.at("steps");
    const int members = job.at("members");
    if (steps > 0) {
        result.update(snapshot.step_time(engine, steps, members));
        result["pair_ceiling"] = pair_ceiling(engine);
        result["interactions"] = snapshot.interactions(cpu);
        request.profiling = true;
        result.update(snapshot.phases(engine.gpu ? cl_util::open_engine(request) : engine, steps, members));
    }
    if (job.at("errors")) {
        result["force_error"] = snapshot.force_error(engine);
        result["drift_error"] = snapshot.drift_error(engine);
    }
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
