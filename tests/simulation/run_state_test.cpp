#include "nbody/simulation/run_state.hpp"

#include <gtest/gtest.h>

namespace starstream::nbody {
namespace {

RunState stored_and_read(const RunState& state) {
    checkpoint::Writer writer;
    write_state(writer, state);
    checkpoint::Reader reader(writer.bytes());
    return read_state(reader, {});
}

RunState newer_models() {
    RunState state;
    state.workunit.bodies.resize(1);
    state.workunit.context.level = 96;
    state.workunit.context.lmc_profile = LmcProfile::cut_off;
    state.workunit.context.lmc_cutoff = 16.6;
    state.workunit.field.potential = {
        {}, {DiskKind::exponential, 1, 2}, {}, {.kind = HaloKind::nfw_erkal, .mass = 3}};
    return state;
}

TEST(RunState, KeepsTheLmcsProfileAndTheNewerParts) {
    const RunState state = newer_models();
    const Workunit read = stored_and_read(state).workunit;
    EXPECT_EQ(read.context, state.workunit.context);
    EXPECT_EQ(read.field.potential, state.workunit.field.potential);
}

TEST(RunState, RefusesAKindThatDoesNotExist) {
    RunState state = newer_models();
    state.workunit.context.lmc_profile = LmcProfile{};
    EXPECT_THROW((void)stored_and_read(state), checkpoint::CheckpointError);
}

}  // namespace
}  // namespace starstream::nbody
