#include <gmock/gmock.h>

#include "tests/simulation/cluster.hpp"
#include "tests/support/scratch.hpp"

namespace starstream::nbody {
namespace {

using test::scalar_engine;

class BatchTest : public testing::Test {
protected:
    test::LogLines log;
};

TEST_F(BatchTest, AMembersBitsDependOnNoCompanion) {
    const std::vector<WorkunitInputs> models = {
        tracked({"galaxy=bar", "calibrationRuns=1", "LMC=true"}), cluster({"bodies=1100", "steps=7"}),
        cluster({"bodies=30"}), cluster({"galaxy=lua", "steps=3"}), tracked({"theta=0.5", "steps=33"})};
    for (const cl_util::Engine& engine : {test::cpu_engines().back(), test::device_engines().front()}) {
        SCOPED_TRACE(engine.description);
        Batch batch(engine);
        for (const WorkunitInputs& inputs : models) {
            batch.add(simulation_of(inputs));
            batch.advance(0);  // so that they start at different times
        }
        run_to(batch);
        for (std::size_t i = 0; i < models.size(); ++i)
            EXPECT_TRUE(state_of(batch.simulation(i)) == ending(models[i])) << i;
    }
}

TEST_F(BatchTest, AMemberThatFailsTakesNoOtherWithIt) {
    Model diverging = simulation_of(cluster({})).model();
    diverging.dynamics.timestep = 1e3;
    diverging.bodies[40].velocity.y = 1e307;
    for (const cl_util::Engine& engine : {scalar_engine(), test::device_engines().front()}) {
        Batch batch(engine, Batch::OnFailure::isolate);
        batch.add({diverging, engine});
        batch.add(simulation_of(cluster({"galaxy=broken"})));
        batch.add(simulation_of(tracked()));
        while (!batch.finished()) batch.advance(1);
        EXPECT_THROW(batch.simulation(0), DivergenceError);
        EXPECT_THROW(batch.simulation(1), FieldFunctionError);
        EXPECT_TRUE(state_of(batch.simulation(2)) == ending(tracked()));

        batch.remove(1);
        EXPECT_THAT(batch.ended(), testing::ElementsAre(0, 2));
    }
}

TEST_F(BatchTest, AnotherEngineGoesOnFromWhatTheHostHolds) {
    const WorkunitInputs inputs = tracked();
    Batch batch = run_of(inputs, 3);
    batch.synchronise();
    run_to(batch, 7);
    batch.use_engine(test::cpu_engines().back());
    EXPECT_EQ(batch.step(0), 3);
    run_to(batch, 16);
    batch.synchronise();
    batch.use_engine(scalar_engine());
    EXPECT_EQ(batch.step(0), 16);
    run_to(batch);
    EXPECT_TRUE(state_of(batch.simulation(0)) == ending(inputs));
}

TEST_F(BatchTest, OnlyLuaPotentialsAloneNeedNoGpu) {
    Batch batch = run_of(cluster({"galaxy=lua"}), 0);
    EXPECT_TRUE(batch.workload().cpu_only);
    batch.add(simulation_of(cluster({})));
    EXPECT_FALSE(batch.workload().cpu_only);
}

}  // namespace
}  // namespace starstream::nbody
