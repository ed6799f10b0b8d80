// One run of a workunit, from its script to its likelihood:
//
//     Simulation simulation({.script = script, .data = read_histogram(path, HistogramRole::data)}, engine);
//     simulation.advance_steps(100);  // or advance(seconds), until finished()
//     const Outcome outcome = simulation.outcome();
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "checkpoint/job.hpp"
#include "nbody/scoring/score.hpp"
#include "nbody/simulation/inputs.hpp"
#include "nbody/simulation/script_inputs.hpp"

namespace starstream::nbody {

class Evolution;
struct RunState;

/// What a run reports: its best tracked step, or else its latest.
struct Outcome {
    std::int64_t step = 0;
    double time = 0;  ///< Gyr
    bool tracked = false;
    std::vector<Body> bodies;
    std::optional<Histogram> histogram;  ///< if the workunit has histogram settings
    std::optional<Score> score;          ///< if there are data
};

/// The script first runs when something needs the workunit, so that a run which is restored before
/// then skips its set-up. Until then any call but identity() may throw ScriptError or HistogramError.
class Simulation final : public checkpoint::Job {
public:
    /// `engine` serves until use_engine() gives another. A Lua potential ignores an engine's GPU.
    Simulation(SimulationInputs inputs, cl_util::Engine engine);
    ~Simulation() override;
    Simulation(const Simulation&) = delete;
    Simulation& operator=(const Simulation&) = delete;

    /// Runs the script now, unless that is done or the run is restored.
    void set_up() const;

    [[nodiscard]] const Context& context() const;
    [[nodiscard]] const WorkunitField& field() const;
    [[nodiscard]] const std::optional<HistogramSettings>& histogram_settings() const;

    /// The steps taken in this pass, and the passes before it. Only a bar's calibration has several.
    [[nodiscard]] std::int64_t step() const;
    [[nodiscard]] std::int64_t pass() const;

    /// Takes `steps` steps, or as many as are left in all passes.
    void advance_steps(std::int64_t steps);

    /// The present state. The span is valid until the run is advanced or restored.
    [[nodiscard]] std::span<const Body> bodies();
    [[nodiscard]] Histogram histogram();  ///< throws HistogramError without histogram settings
    [[nodiscard]] Score score();          ///< throws HistogramError without data

    [[nodiscard]] Outcome outcome();

    /// The guard of the script's files and the snapshots: Script::files, or else the run's own.
    [[nodiscard]] FileGuard& files() const { return *inputs_.script.files; }

    /// Write the files of `-o` and `-z`, whole or not at all. Declare them to files() first.
    void write_bodies(const std::string& path, std::span<const Body> bodies) const;
    void write_histogram(const std::string& path, const Outcome& outcome) const;

    /// The time spent in each phase of a step since the last call, if the engine was made to profile.
    [[nodiscard]] std::vector<cl_util::KernelTime> take_profile();

    [[nodiscard]] std::uint64_t identity() const override;
    [[nodiscard]] checkpoint::Workload workload() const override;
    void check_device(const cl_util::Engine& engine) const override;
    void use_engine(const cl_util::Engine& engine) override;
    void advance(double seconds) override;
    void wait() override;
    [[nodiscard]] bool finished() const override;
    [[nodiscard]] double progress() const override;
    void save(checkpoint::Writer& writer) override;
    void check_state(checkpoint::Reader& reader) const override;
    void restore(checkpoint::Reader& reader) override;

private:
    [[nodiscard]] Evolution& evolution() const;
    [[nodiscard]] RunState checked_state(checkpoint::Reader& reader) const;

    SimulationInputs inputs_;
    ScriptInputs script_inputs_;
    cl_util::Engine engine_;
    mutable std::unique_ptr<Evolution> evolution_;
};

}  // namespace starstream::nbody
