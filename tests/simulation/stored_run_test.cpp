#include <gmock/gmock.h>

#include <fstream>

#include "tests/simulation/cluster.hpp"
#include "tests/support/scratch.hpp"

namespace starstream::nbody {
namespace {

using checkpoint::CheckpointError;
using test::scalar_engine;
using testing::HasSubstr;
using testing::ThrowsMessage;

void start(WorkunitRun& run) { run.start(load_workunit(run.script())); }

std::string saved(WorkunitRun& run) {
    checkpoint::Writer writer;
    run.save(writer);
    return writer.bytes();
}

void restore(WorkunitRun& run, std::string_view bytes) {
    checkpoint::Reader reader(bytes);
    run.restore(reader);
}

class StoredRunTest : public testing::Test {
protected:
    test::LogLines log;
    test::ScratchFolder folder;
};

TEST_F(StoredRunTest, ResumesAtAnyStepOfAnyPassWithoutASetUp) {
    for (const Words& words : {Words{"galaxy=bar", "calibrationRuns=1", "LMC=true"}, Words{"galaxy=lua"}}) {
        const WorkunitInputs inputs = tracked(words);
        const std::string expected = ending(inputs);
        WorkunitRun run(inputs, scalar_engine());
        start(run);
        const test::LogLines later;
        for (std::int64_t step = 0; step <= 44; step += 4) {
            run_to(run.batch(), step);
            WorkunitRun resumed(inputs, test::cpu_engines().back());
            restore(resumed, saved(run));
            EXPECT_EQ(resumed.progress(), run.progress());
            run_to(resumed.batch());
            EXPECT_TRUE(state_of(resumed.batch().simulation(0)) == expected) << "from step " << step;
        }
        EXPECT_TRUE(run.batch().finished());
        EXPECT_THAT(later.lines(), testing::Each(testing::Not(HasSubstr("virial"))));
    }
}

TEST_F(StoredRunTest, ACutStateIsRefusedAndChangesNothing) {
    WorkunitRun run(cluster({"bodies=3", "LMC=true"}), scalar_engine());
    start(run);
    const std::string initial = saved(run);
    run_to(run.batch(), 2);
    for (std::size_t size = 0; size < initial.size(); ++size)
        ASSERT_THROW(restore(run, initial.substr(0, size)), CheckpointError) << size;
    EXPECT_EQ(run.batch().step(0), 2);
}

TEST_F(StoredRunTest, AKindThatDoesNotExistIsRefused) {
    Model model = simulation_of(cluster({"bodies=3"})).model();
    model.dynamics.criterion = static_cast<Criterion>(9);
    const std::string bytes = state_of({model, scalar_engine()});
    checkpoint::Reader reader(bytes);
    EXPECT_THROW((void)read_run(reader), CheckpointError);
}

TEST_F(StoredRunTest, TheIdentityIsOfScriptArgumentsSeedAndData) {
    const auto identity_after = [inputs = tracked()](const auto& change) {
        WorkunitInputs changed = inputs;
        change(changed);
        return identity_of(changed);
    };
    const std::uint64_t own = identity_after([](WorkunitInputs&) {});
    EXPECT_EQ(identity_after([](WorkunitInputs& in) { in.script.name = in.data->name = "other"; }), own);
    EXPECT_NE(identity_after([](WorkunitInputs& in) { in.script.text += ' '; }), own);
    EXPECT_NE(identity_after([](WorkunitInputs& in) { in.script.arguments.emplace_back(); }), own);
    EXPECT_NE(identity_after([](WorkunitInputs& in) { ++in.script.seed; }), own);
    EXPECT_NE(identity_after([](WorkunitInputs& in) { ++in.script.draw; }), own);
    EXPECT_NE(identity_after([](WorkunitInputs& in) { in.data->bins[2].used = false; }), own);
}

TEST_F(StoredRunTest, AStateIsRefusedOnceTheScriptsBodyFileHasChanged) {
    WorkunitInputs inputs = cluster({"shape=file"});
    inputs.script.input_path = [&](const std::string& name) { return folder / name; };
    std::ofstream(folder / "bodies.txt") << "1 1 7 0 0 0 200 0 1\n";
    WorkunitRun run(inputs, scalar_engine());
    start(run);
    const std::string state = saved(run);
    restore(run, state);
    std::ofstream(folder / "bodies.txt") << "1 1 8 0 0 0 200 0 1\n";
    WorkunitRun later(inputs, scalar_engine());
    EXPECT_THAT([&] { restore(later, state); }, ThrowsMessage<CheckpointError>(HasSubstr("bodies.txt")));
}

}  // namespace
}  // namespace starstream::nbody
