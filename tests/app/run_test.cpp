#include "app/run_loop.hpp"

#include <gmock/gmock.h>

#include <algorithm>

#include "app/progress_bar.hpp"
#include "tests/app/scripted_session.hpp"
#include "tests/checkpoint/counting_job.hpp"
#include "tests/support/scratch.hpp"

namespace starstream::app {
namespace {

using test::CountingJob;
using testing::HasSubstr;
using enum Session::Order;

struct RunLoopTest : testing::Test {
    RunLoopTest() { options.checkpoint_file = folder / "state"; }

    /// Runs a job to its end, and returns how many advances that took.
    int complete(const Outputs& outputs = {}) {
        RunLoop run(session, options, CommandFiles(session));
        CountingJob job;
        run.execute(job, job);
        run.finish("", outputs);
        return job.advances;
    }

    void stop_at_two() {
        session.orders = {work, work, work, stop};
        EXPECT_THROW(complete(), Stop);
    }

    test::ScratchFolder folder;
    test::LogLines log;
    test::ScriptedSession session;
    RunOptions options;
};

TEST_F(RunLoopTest, AStoppedRunResumesWithItsProgressAndLeavesNothing) {
    stop_at_two();
    session.progress.clear();
    EXPECT_EQ(complete(), 8);
    EXPECT_EQ(session.progress.front(), 0.2);
    EXPECT_TRUE(std::ranges::is_sorted(session.progress));
    EXPECT_THAT(folder.names(), testing::IsEmpty());
}

TEST_F(RunLoopTest, ASuspensionDrainsTheDeviceAndDoesNoWork) {
    session.orders = {work, work, suspend, suspend, stop};
    RunLoop run(session, options, CommandFiles(session));
    CountingJob job;
    EXPECT_THROW(run.execute(job, job), Stop);
    EXPECT_EQ(job.advances, 1);
    EXPECT_GT(job.waits, 0);
}

TEST_F(RunLoopTest, IgnoringTheCheckpointAppliesOnlyToAFirstStart) {
    options.ignore_checkpoint = true;
    stop_at_two();
    EXPECT_EQ(complete(), 10);
    stop_at_two();
    session.restarted = true;
    EXPECT_EQ(complete(), 8);
}

TEST_F(RunLoopTest, ANegativeIntervalWritesNoCheckpoint) {
    options.checkpoint_seconds = -1;
    stop_at_two();
    EXPECT_THAT(folder.names(), testing::IsEmpty());
}

TEST_F(RunLoopTest, FailedCheckpointsWarnOnceAndAreAllReportedDone) {
    options.checkpoint_file = folder / "absent/state";
    EXPECT_EQ(complete(), 10);
    EXPECT_THAT(log.lines(), testing::Contains(HasSubstr("absent/state")).Times(1));
    EXPECT_EQ(session.open_checkpoints, 0);
}

TEST_F(RunLoopTest, AFailedOutputCostsNoWork) {
    EXPECT_THROW(complete({[] { throw OutputError("full"); }}), OutputError);
    EXPECT_EQ(complete(), 0);
}

TEST(ProgressLine, ShowsTheShareAndBothTimes) {
    EXPECT_EQ(progress_line(0.5, 65, 3725),
              "[###############...............]  50.0%  1:05 done, 1:02:05 left");
    EXPECT_THAT(progress_line(0.99999, 1, std::nullopt), testing::EndsWith(" 99.9%  0:01 done, ? left"));
}

}  // namespace
}  // namespace starstream::app
