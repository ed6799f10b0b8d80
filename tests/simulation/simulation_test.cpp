#include <gmock/gmock.h>

#include "nbody/simulation/stops.hpp"
#include "tests/simulation/cluster.hpp"
#include "tests/support/scratch.hpp"

namespace starstream::nbody {
namespace {

using test::scalar_engine;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

class SimulationTest : public testing::Test {
protected:
    test::LogLines log;
    test::ScratchFolder folder;
};

TEST(Stops, AreEveryTrackedOrWrittenStepAndNoOther) {
    Model model;
    model.dynamics.steps = 20;
    model.observation.use_best_likelihood = true;
    model.observation.best_likelihood_start = 0.85;
    model.output.multi_output = true;
    model.output.output_frequency = 7;
    std::vector<std::int64_t> stops = {0};
    while (stops.back() < model.dynamics.steps) stops.push_back(next_snapshot_or_end(model, stops.back()));
    EXPECT_THAT(stops, ElementsAre(0, 6, 13, 20));
    EXPECT_EQ(first_tracked_step(model), 21);
    model.data.emplace();
    EXPECT_EQ(first_tracked_step(model), 17);
}

TEST_F(SimulationTest, RefusesAFaultyModelWhereverItCameFrom) {
    const auto refusal = [sound = simulation_of(cluster({"bodies=3"})).model()](const auto& change) {
        return [model = sound, change]() mutable {
            change(model);
            const Simulation simulation(model, scalar_engine());
        };
    };
    const auto names = [](const char* part) { return ThrowsMessage<InputError>(HasSubstr(part)); };
    const auto expect = [](auto call, const auto& matcher) { EXPECT_THAT([&] { call(); }, matcher); };
    expect(refusal([](Model& m) { m.dynamics.timestep = 0; }), names("timestep"));
    expect(refusal([](Model& m) { m.dynamics.theta = 2; }), names("theta"));
    expect(refusal([](Model& m) { m.bodies[1].mass = -1; }), names("body 2"));
    expect(refusal([](Model& m) { m.bodies.clear(); }), names("bodies"));
}

TEST_F(SimulationTest, ReportsTheBestStepOfTheWindow) {
    Batch batch = run_of(tracked(), 9);
    EXPECT_FALSE(batch.simulation(0).outcome().tracked);
    Outcome best;
    while (!batch.finished()) {
        batch.advance(0);
        const Simulation& now = batch.simulation(0);
        if (now.score().total >= best.score.value_or(Score()).total) continue;
        best = {.step = batch.step(0),
                .bodies = now.model().bodies,
                .histogram = now.histogram(),
                .score = now.score()};
    }
    const Outcome outcome = batch.simulation(0).outcome();
    EXPECT_LT(best.step, 20);
    EXPECT_EQ(outcome.step, best.step);
    EXPECT_DOUBLE_EQ(outcome.time, 0.001 * static_cast<double>(best.step));
    EXPECT_EQ(outcome.score, best.score);
    EXPECT_EQ(outcome.histogram, best.histogram);
    EXPECT_EQ(outcome.bodies.back().position, best.bodies.back().position);
    EXPECT_THAT(log.lines(), Contains(HasSubstr("virial")));
}

TEST_F(SimulationTest, ACalibrationPassTakesTheBestTimeBeforeItAsThePresent) {
    const Simulation first = run_of(tracked({"galaxy=bar"})).simulation(0);
    const WorkunitInputs inputs = tracked({"galaxy=bar", "calibrationRuns=1"});
    const Model model = simulation_of(inputs).model();
    const std::vector<Body> expected =
        evolve(scalar_engine(), {model.dynamics, model.field, first.outcome().time, model.bodies, 0}, 20);

    Batch batch = run_of(inputs, 30);
    EXPECT_EQ(batch.progress(), 0.75);
    run_to(batch);
    const Simulation& second = batch.simulation(0);
    EXPECT_EQ(second.state().pass, 1);
    EXPECT_EQ(second.model().bodies[7].velocity, expected[7].velocity);
    EXPECT_FALSE(second.model().bodies[7].velocity == first.model().bodies[7].velocity);
}

TEST_F(SimulationTest, CalibrationNeedsABarAndABestStepAndEndsWhenItSettles) {
    const auto passes = [](const WorkunitInputs& inputs) {
        return run_of(inputs).simulation(0).state().pass;
    };
    EXPECT_EQ(passes(tracked({"calibrationRuns=3"})), 0);
    EXPECT_EQ(passes(cluster({"calibrationRuns=3", "galaxy=bar", "useBestLike=true"})), 0);
    EXPECT_LT(passes(tracked({"calibrationRuns=50", "galaxy=bar"})), 50);
}

TEST_F(SimulationTest, SnapshotsHoldTheStateOfTheirStep) {
    const WorkunitInputs inputs = tracked({"InitialOutput=true", "MultiOutput=true", "OutputFreq=10"});
    Batch writing(scalar_engine());
    writing.add(simulation_of(inputs), {.path = [&](const std::string& name) { return folder / name; },
                                        .guard = std::make_shared<FileGuard>()});
    run_to(writing);
    EXPECT_THAT(folder.names(), ElementsAre("19", "9", "initial.out"));
    for (const auto& [steps, name] : {std::pair(0, "initial.out"), std::pair(9, "9"), std::pair(19, "19")}) {
        const Simulation plain = run_of(inputs, steps).simulation(0);
        write_bodies(folder / "plain", plain, plain.model().bodies, {});
        EXPECT_TRUE(read_file(folder / name, 1 << 20) == read_file(folder / "plain", 1 << 20)) << name;
    }
}

TEST_F(SimulationTest, ARunOfNoStepsReportsItsInitialState) {
    Batch batch(scalar_engine());
    batch.add(simulation_of(cluster({"Nstep_control=true", "Ntsteps=0"})));
    const Histogram initial = batch.simulation(0).histogram();
    EXPECT_EQ(batch.progress(), 0);
    batch.advance(1);
    EXPECT_TRUE(batch.finished());
    EXPECT_EQ(batch.simulation(0).outcome().histogram, initial);
}

}  // namespace
}  // namespace starstream::nbody
