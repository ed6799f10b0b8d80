#include "checkpoint/store.hpp"

#include <gmock/gmock.h>

#include "checkpoint/container.hpp"
#include "common/atomic_file.hpp"
#include "common/text_input.hpp"
#include "tests/checkpoint/counting_job.hpp"
#include "tests/support/scratch.hpp"

namespace starstream::checkpoint {
namespace {

using test::CountingJob;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

struct Stored : testing::Test {
    void save(CountingJob job) { store.save(job, "recipe " + std::to_string(job.count)); }

    /// The count that a new job resumes at; 0 is a fresh start.
    std::int64_t resumed(OtherArithmetic other = OtherArithmetic::refuse) {
        CountingJob job;
        const bool found = store.resume(job, other);
        EXPECT_EQ(found, job.count != 0);
        return job.count;
    }

    void damage(const std::string& name) const { std::filesystem::resize_file(folder / name, 30); }

    test::ScratchFolder folder;
    test::LogLines log;
    Store store{folder / "state", "counting"};
};

TEST_F(Stored, NoFileIsASilentFreshStart) {
    EXPECT_EQ(resumed(), 0);
    EXPECT_EQ(store.recipe(), std::nullopt);
    EXPECT_THAT(log.lines(), IsEmpty());
}

TEST_F(Stored, TheNewestOfTwoIsUsed) {
    for (const int count : {1, 2, 3}) save(CountingJob(count));
    EXPECT_THAT(folder.names(), ElementsAre("state", "state.previous"));
    EXPECT_EQ(store.recipe(), "recipe 3");
    EXPECT_EQ(resumed(), 3);
}

TEST_F(Stored, ADamagedOneLeadsToThePreviousAndNeverReplacesIt) {
    for (const int count : {1, 2}) save(CountingJob(count));
    damage("state");
    EXPECT_EQ(store.recipe(), "recipe 1");
    EXPECT_EQ(resumed(), 1);
    EXPECT_THAT(log.lines(), ElementsAre(HasSubstr("damaged")));
    save(CountingJob(5));
    damage("state");
    EXPECT_EQ(resumed(), 1);
}

TEST_F(Stored, ACrashBetweenTheTwoRenamesLeavesThePrevious) {
    save(CountingJob(4));
    std::filesystem::rename(folder / "state", folder / "state.previous");
    EXPECT_EQ(resumed(), 4);
}

TEST_F(Stored, AnotherRunsIsNeitherUsedNorRemoved) {
    save(CountingJob(4, 99));
    EXPECT_EQ(resumed(), 0);
    EXPECT_THAT(log.lines(), ElementsAre(HasSubstr("another workunit")));
    save(CountingJob(5));
    store.remove(CountingJob());
    CountingJob other(0, 99);
    EXPECT_TRUE(store.resume(other, OtherArithmetic::refuse));
    EXPECT_EQ(other.count, 4);
}

TEST_F(Stored, AnotherApplicationsIsNotUsed) {
    CountingJob job(4);
    Store(folder / "state", "other").save(job, "recipe");
    EXPECT_EQ(store.recipe(), std::nullopt);
    EXPECT_EQ(resumed(), 0);
}

TEST_F(Stored, RemovalTakesDamagedAndPartialFilesButNoOtherKindOfFile) {
    save(CountingJob(4));
    damage("state");
    write_file_atomically(folder / "state.partial", "STAR");
    write_file_atomically(folder / "state.previous", "my notes");
    store.remove(CountingJob());
    EXPECT_THAT(folder.names(), ElementsAre("state.previous"));
}

TEST_F(Stored, AnotherArithmeticResumesOnlyWhereAllowedAndWithAWarning) {
    save(CountingJob(4));
    Contents contents = decode(read_file(store.path(), 1000));
    ++contents.arithmetic;
    write_file_atomically(store.path(), encode(contents));
    EXPECT_EQ(resumed(OtherArithmetic::refuse), 0);
    EXPECT_EQ(resumed(OtherArithmetic::resume), 4);
    EXPECT_THAT(log.lines(), testing::Contains(HasSubstr("will differ")));
}

}  // namespace
}  // namespace starstream::checkpoint
