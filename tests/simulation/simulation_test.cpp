#include "nbody/simulation/simulation.hpp"

#include <gmock/gmock.h>

#include <fstream>
#include <limits>

#include "common/text_input.hpp"
#include "nbody/simulation/course.hpp"
#include "nbody/simulation/run_state.hpp"
#include "nbody/stepping/stepper.hpp"
#include "tests/support/engines.hpp"
#include "tests/support/scratch.hpp"

namespace starstream::nbody {
namespace {

using checkpoint::CheckpointError;
using test::scalar_engine;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;
using Words = std::vector<std::string>;

constexpr std::int64_t all_steps = std::numeric_limits<std::int64_t>::max();

SimulationInputs cluster(Words arguments) {
    SimulationInputs inputs;
    inputs.script.name = "cluster.lua";
    inputs.script.text = read_file(STARSTREAM_SOURCE_DIR "/tests/simulation/cluster.lua", 1 << 20);
    inputs.script.arguments = std::move(arguments);
    inputs.script.seed = 1;
    return inputs;
}

/// The cluster, tracked through its second half against another seed's state after 14 of 20 steps.
SimulationInputs tracked(Words arguments = {}) {
    arguments.insert(arguments.begin(), {"useBestLike=true", "BestLikeStart=0.5"});
    SimulationInputs inputs = cluster(arguments);
    Simulation source(inputs, scalar_engine());
    source.advance_steps(14);
    inputs.data = source.histogram();
    inputs.script.seed = 2;
    return inputs;
}

std::string saved(Simulation& simulation) {
    checkpoint::Writer writer;
    simulation.save(writer);
    return writer.bytes();
}

void restore(Simulation& simulation, std::string_view bytes) {
    checkpoint::Reader reader(bytes);
    simulation.restore(reader);
}

/// The whole final state, bit for bit.
std::string ending(Simulation& simulation) {
    simulation.advance_steps(all_steps);
    return saved(simulation);
}

std::string ending(const SimulationInputs& inputs) {
    Simulation simulation(inputs, scalar_engine());
    return ending(simulation);
}

class SimulationTest : public testing::Test {
protected:
    test::LogLines log;
    test::ScratchFolder folder;
};

TEST(Course, StopsAtEveryTrackedOrWrittenStepAndNoOther) {
    Context context;
    context.steps = 20;
    context.best_likelihood_start = 0.85;
    context.multi_output = true;
    context.output_frequency = 7;
    const auto stops = [&](bool tracking) {
        std::vector<std::int64_t> steps = {0};
        while (steps.back() < context.steps) steps.push_back(next_stop(context, tracking, steps.back()));
        return steps;
    };
    EXPECT_THAT(stops(false), ElementsAre(0, 6, 13, 20));
    EXPECT_THAT(stops(true), ElementsAre(0, 6, 13, 17, 18, 19, 20));
}

TEST_F(SimulationTest, ReportsTheBestStepOfTheWindow) {
    Simulation simulation(tracked(), scalar_engine());
    simulation.advance_steps(9);
    EXPECT_FALSE(simulation.outcome().tracked);
    Outcome best;
    while (!simulation.finished()) {
        simulation.advance(0);
        if (simulation.score().total >= best.score.value_or(Score()).total) continue;
        best = {.step = simulation.step(),
                .bodies = {simulation.bodies().begin(), simulation.bodies().end()},
                .histogram = simulation.histogram(),
                .score = simulation.score()};
    }
    const Outcome outcome = simulation.outcome();
    EXPECT_LT(best.step, 20);
    EXPECT_EQ(outcome.step, best.step);
    EXPECT_DOUBLE_EQ(outcome.time, 0.001 * static_cast<double>(best.step));
    EXPECT_EQ(outcome.score, best.score);
    EXPECT_EQ(outcome.histogram, best.histogram);
    EXPECT_EQ(outcome.bodies.back().position, best.bodies.back().position);
    EXPECT_THAT(log.lines(), Contains(HasSubstr("virial")));
}

TEST_F(SimulationTest, ACalibrationPassTakesTheBestTimeBeforeItAsThePresent) {
    Simulation first(tracked({"galaxy=bar"}), scalar_engine());
    first.advance_steps(all_steps);
    const SimulationInputs inputs = tracked({"galaxy=bar", "calibrationRuns=1"});
    Workunit workunit = load_workunit(inputs.script);
    const auto stepper =
        make_stepper(scalar_engine(), workunit.context, external_field(workunit.field, workunit.context),
                     first.outcome().time, workunit.bodies, 0);
    stepper->advance(20);
    stepper->read(workunit.bodies);

    Simulation simulation(inputs, scalar_engine());
    simulation.advance_steps(30);
    EXPECT_EQ(simulation.progress(), 0.75);
    simulation.advance(1e9);
    EXPECT_EQ(simulation.pass(), 1);
    EXPECT_EQ(simulation.bodies()[7].velocity, workunit.bodies[7].velocity);
    EXPECT_FALSE(simulation.bodies()[7].velocity == first.bodies()[7].velocity);
}

TEST_F(SimulationTest, CalibrationNeedsABarAndABestStepAndEndsWhenItSettles) {
    const auto passes = [](const SimulationInputs& inputs) {
        Simulation simulation(inputs, scalar_engine());
        simulation.advance_steps(all_steps);
        return simulation.pass();
    };
    EXPECT_EQ(passes(tracked({"calibrationRuns=3"})), 0);
    EXPECT_EQ(passes(cluster({"calibrationRuns=3", "galaxy=bar", "useBestLike=true"})), 0);
    EXPECT_LT(passes(tracked({"calibrationRuns=50", "galaxy=bar"})), 50);
}

TEST_F(SimulationTest, ResumesAtAnyStepOfAnyPassWithoutASetUp) {
    for (const Words& words : {Words{"galaxy=bar", "calibrationRuns=1", "LMC=true"}, Words{"galaxy=lua"}}) {
        const SimulationInputs inputs = tracked(words);
        const std::string expected = ending(inputs);
        Simulation simulation(inputs, scalar_engine());
        simulation.set_up();
        const test::LogLines later;
        for (bool finished = false; !finished; simulation.advance_steps(4)) {
            finished = simulation.finished();
            Simulation resumed(inputs, test::cpu_engines().back());
            restore(resumed, saved(simulation));
            EXPECT_EQ(resumed.progress(), simulation.progress());
            EXPECT_EQ(resumed.context(), simulation.context());
            EXPECT_EQ(resumed.field().potential, simulation.field().potential);
            EXPECT_TRUE(ending(resumed) == expected) << "from step " << simulation.step();
        }
        EXPECT_THAT(later.lines(), testing::Each(testing::Not(HasSubstr("virial"))));
    }
}

TEST_F(SimulationTest, AnotherEngineGoesOnFromWhatTheHostHolds) {
    const SimulationInputs inputs = tracked();
    Simulation simulation(inputs, scalar_engine());
    simulation.advance_steps(3);
    saved(simulation);
    simulation.advance_steps(4);
    simulation.use_engine(test::cpu_engines().back());
    EXPECT_EQ(simulation.step(), 3);
    simulation.advance_steps(13);
    simulation.use_engine(scalar_engine());
    EXPECT_EQ(simulation.step(), 16);
    EXPECT_TRUE(ending(simulation) == ending(inputs));
}

TEST_F(SimulationTest, ALuaPotentialLeavesTheGpuWithANote) {
    Simulation simulation(cluster({"galaxy=lua"}), test::device_engines().front());
    EXPECT_TRUE(simulation.workload().cpu_only);
    EXPECT_TRUE(ending(simulation) == ending(cluster({"galaxy=lua"})));
    EXPECT_THAT(log.lines(), Contains(HasSubstr("needs the CPU")));
}

TEST_F(SimulationTest, ACutStateIsRefusedAndChangesNothing) {
    Simulation simulation(cluster({"bodies=3", "LMC=true"}), scalar_engine());
    const std::string start = saved(simulation);
    simulation.advance_steps(2);
    for (std::size_t size = 0; size < start.size(); ++size)
        ASSERT_THROW(restore(simulation, start.substr(0, size)), CheckpointError) << size;
    EXPECT_EQ(simulation.step(), 2);
}

TEST_F(SimulationTest, TheIdentityIsOfScriptArgumentsSeedAndData) {
    const auto identity_after = [inputs = tracked()](const auto& change) {
        SimulationInputs changed = inputs;
        change(changed);
        return Simulation(changed, scalar_engine()).identity();
    };
    const std::uint64_t own = identity_after([](SimulationInputs&) {});
    EXPECT_EQ(identity_after([](SimulationInputs& in) { in.script.name = in.data->name = "other"; }), own);
    EXPECT_NE(identity_after([](SimulationInputs& in) { in.script.text += ' '; }), own);
    EXPECT_NE(identity_after([](SimulationInputs& in) { in.script.arguments.emplace_back(); }), own);
    EXPECT_NE(identity_after([](SimulationInputs& in) { ++in.script.seed; }), own);
    EXPECT_NE(identity_after([](SimulationInputs& in) { ++in.script.draw; }), own);
    EXPECT_NE(identity_after([](SimulationInputs& in) { in.data->bins[2].used = false; }), own);
}

TEST_F(SimulationTest, AStateIsRefusedOnceTheScriptsBodyFileHasChanged) {
    SimulationInputs inputs = cluster({"shape=file"});
    inputs.script.input_path = [&](const std::string& name) { return folder / name; };
    std::ofstream(folder / "bodies.txt") << "1 1 7 0 0 0 200 0 1\n";
    Simulation simulation(inputs, scalar_engine());
    const std::string state = saved(simulation);
    restore(simulation, state);
    std::ofstream(folder / "bodies.txt") << "1 1 8 0 0 0 200 0 1\n";
    Simulation later(inputs, scalar_engine());
    EXPECT_THAT([&] { restore(later, state); }, ThrowsMessage<CheckpointError>(HasSubstr("bodies.txt")));
}

TEST_F(SimulationTest, SnapshotsHoldTheStateOfTheirStep) {
    SimulationInputs inputs = tracked({"InitialOutput=true", "MultiOutput=true", "OutputFreq=10"});
    Simulation plain(inputs, scalar_engine());
    inputs.snapshot_path = [&](const std::string& name) { return folder / name; };
    ending(inputs);
    EXPECT_THAT(folder.names(), ElementsAre("19", "9", "initial.out"));
    for (const auto& [steps, name] : {std::pair(0, "initial.out"), std::pair(9, "9"), std::pair(10, "19")}) {
        plain.advance_steps(steps);
        plain.write_bodies(folder / "plain", plain.bodies());
        EXPECT_TRUE(read_file(folder / name, 1 << 20) == read_file(folder / "plain", 1 << 20)) << name;
    }
}

TEST_F(SimulationTest, ARunOfNoStepsReportsItsInitialState) {
    Simulation simulation(cluster({"Nstep_control=true", "Ntsteps=0"}), scalar_engine());
    const Histogram initial = simulation.histogram();
    EXPECT_EQ(simulation.progress(), 0);
    simulation.advance(1);
    EXPECT_TRUE(simulation.finished());
    EXPECT_EQ(simulation.outcome().histogram, initial);
}

}  // namespace
}  // namespace starstream::nbody
