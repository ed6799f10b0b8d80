#include "checkpoint/store.hpp"

#include <gmock/gmock.h>

#include <random>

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
    void save(CountingJob job) { store.save(job, "invocation " + std::to_string(job.count)); }

    /// The count that a new job resumes at; 0 is a fresh start.
    std::int64_t resumed(OtherArithmetic other = OtherArithmetic::refuse) {
        CountingJob job;
        const bool found = store.resume(job, other);
        EXPECT_EQ(found, job.count != 0);
        return job.count;
    }

    void raise_arithmetic() const {
        Contents contents = decode(read_file(store.path(), 1000));
        ++contents.arithmetic;
        write_file_atomically(store.path(), encode(contents));
    }

    /// As a later process would have it.
    [[nodiscard]] Store another() const { return {folder / "state", "counting"}; }

    void damage(const std::string& name) const { std::filesystem::resize_file(folder / name, 30); }

    test::ScratchFolder folder;
    test::LogLines log;
    Store store{folder / "state", "counting"};
};

TEST_F(Stored, NoFileIsASilentFreshStart) {
    EXPECT_EQ(resumed(), 0);
    EXPECT_THAT(store.invocations(), IsEmpty());
    EXPECT_THAT(log.lines(), IsEmpty());
}

TEST_F(Stored, TheNewestOfTwoIsUsed) {
    for (const int count : {1, 2, 3}) save(CountingJob(count));
    EXPECT_THAT(folder.names(), ElementsAre("state", "state.previous"));
    EXPECT_THAT(store.invocations(), ElementsAre("invocation 3", "invocation 2"));
    EXPECT_EQ(resumed(), 3);
}

TEST_F(Stored, ADamagedOneLeadsToThePreviousAndNeverReplacesIt) {
    for (const int count : {1, 2}) save(CountingJob(count));
    damage("state");
    EXPECT_THAT(store.invocations(), ElementsAre("invocation 1"));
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

TEST_F(Stored, AnotherRunsIsNeitherUsedNorReplacedNorRemoved) {
    CountingJob other(4, 99);
    another().save(other, "");
    EXPECT_EQ(resumed(), 0);
    EXPECT_THAT(log.lines(), ElementsAre(HasSubstr("another workunit")));
    for (const int count : {5, 6, 7}) save(CountingJob(count));
    EXPECT_THAT(folder.names(), ElementsAre("state", "state.run2", "state.run2.previous"));
    store.remove();
    EXPECT_THAT(folder.names(), ElementsAre("state"));
    other.count = 0;
    EXPECT_TRUE(another().resume(other, OtherArithmetic::refuse));
    EXPECT_EQ(other.count, 4);
}

TEST_F(Stored, RunsThatSaveEndAndRestartInAnyOrderKeepTheirOwn) {
    std::mt19937 random(3);
    std::vector<Store> stores(4, another());
    std::vector<std::int64_t> counts(stores.size());
    for (int turn = 0; turn < 200; ++turn) {
        const std::size_t run = random() % stores.size();
        const auto action = random() % 5;
        CountingJob job(0, run);
        if (action == 0) {
            stores[run].remove();
            counts[run] = 0;
        } else if (action == 1) {
            stores[run] = another();
            stores[run].resume(job, OtherArithmetic::refuse);
            ASSERT_EQ(job.count, counts[run]);
        } else {
            job.count = ++counts[run];
            stores[run].save(job, "");
        }
    }
    for (Store& each : stores) each.remove();
    EXPECT_THAT(folder.names(), IsEmpty());
}

TEST_F(Stored, ASlotThatIsBeingWrittenIsPassedOver) {
    AtomicFile first_save(folder / "state");
    save(CountingJob(4));
    EXPECT_EQ(store.path(), folder / "state.run2");
    store.remove();
    EXPECT_THAT(folder.names(), ElementsAre("state.partial"));
}

TEST_F(Stored, StartingAfreshSparesWhatOnlyAnotherReleaseCanContinue) {
    save(CountingJob(4));
    raise_arithmetic();
    std::string later = read_file(store.path(), 1000);
    ++later[8];
    write_file_atomically(folder / "state.run2", later);
    for (const int count : {2, 1}) {
        store = another();
        store.give_up_earlier(CountingJob());
        save(CountingJob(count));
        EXPECT_EQ(store.path(), folder / "state.run3");
    }
    EXPECT_EQ(resumed(OtherArithmetic::resume), 1);
    store.remove();
    EXPECT_THAT(folder.names(), ElementsAre("state", "state.run2"));
}

TEST_F(Stored, AnotherApplicationsIsNotUsed) {
    CountingJob job(4);
    Store(folder / "state", "other").save(job, "invocation");
    EXPECT_THAT(store.invocations(), IsEmpty());
    EXPECT_EQ(resumed(), 0);
}

TEST_F(Stored, RemovalTakesDamagedAndPartialFilesButNoOtherKindOfFile) {
    save(CountingJob(4));
    damage("state");
    write_file_atomically(folder / "state.partial", "STAR");
    write_file_atomically(folder / "state.previous", "my notes");
    EXPECT_EQ(resumed(), 0);
    store.remove();
    EXPECT_THAT(folder.names(), ElementsAre("state.previous"));
}

TEST_F(Stored, AnotherArithmeticResumesOnlyWhereAllowedAndWithAWarning) {
    save(CountingJob(4));
    raise_arithmetic();
    EXPECT_EQ(resumed(OtherArithmetic::refuse), 0);
    EXPECT_EQ(resumed(OtherArithmetic::resume), 4);
    EXPECT_THAT(log.lines(), testing::Contains(HasSubstr("will differ")));
}

}  // namespace
}  // namespace starstream::checkpoint
