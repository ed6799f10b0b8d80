#include "common/file_guard.hpp"

#include <gmock/gmock.h>

#include <thread>

#include "common/atomic_file.hpp"
#include "common/text_input.hpp"
#include "tests/support/scratch.hpp"

namespace starstream {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr std::size_t any_size = 100;

struct Guarded : testing::Test {
    Guarded() { write_file_atomically(folder / "in", "precious"); }
    test::ScratchFolder folder;
};

TEST_F(Guarded, NoNameOfAnInputIsAnOutputWhicheverComesFirst) {
    fs::create_symlink("in", folder / "soft");
    fs::create_hard_link(folder / "in", folder / "hard");
    fs::create_directory_symlink(".", folder / "here");
    fs::create_hard_link(folder / "in", folder / "out.partial");
    const auto refused = ThrowsMessage<FileConflict>(AllOf(HasSubstr("-f"), HasSubstr("-o")));
    for (const char* const name : {"in", "./in", "soft", "hard", "here/here/in", "out"}) {
        FileGuard input_first;
        input_first.protect(folder / "in", "-f");
        EXPECT_THAT([&] { input_first.add_output(folder / name, "-o"); }, refused) << name;
        FileGuard output_first;
        output_first.add_output(folder / name, "-o");
        EXPECT_THAT([&] { (void)output_first.read(folder / "in", "-f", any_size); }, refused) << name;
    }
    EXPECT_EQ(read_file(folder / "out.partial", any_size), "precious");
}

TEST_F(Guarded, OutputsThatDoNotExistYetStillCollide) {
    fs::create_symlink("new", folder / "dangling");
    for (const char* const name : {"new", "dangling", "new.partial"}) {
        FileGuard guard;
        guard.add_output(folder / name, "-z");
        guard.add_output(folder / name, "-z");
        EXPECT_THROW(guard.add_output(folder / "new", "-o"), FileConflict) << name;
    }
}

TEST_F(Guarded, APinnedFileIsReadOnceAndAnUnpinnedOneMayNotChange) {
    FileGuard pinned(FileGuard::Pin::all);
    FileGuard plain;
    for (FileGuard* const guard : {&pinned, &plain}) {
        EXPECT_EQ(*guard->read(folder / "in", "-f", any_size), "precious");
        EXPECT_THROW((void)guard->read(folder / "late", "-h", any_size), InputError);
    }
    write_file_atomically(folder / "in", "edited");
    write_file_atomically(folder / "late", "arrived");
    EXPECT_THROW((void)plain.read(folder / "in", "-f", any_size), FileConflict);

    FileGuard other_rank(FileGuard::Pin::all);
    for (const InputFile& file : pinned.inputs()) other_rank.pin(file.path, file.role, file.bytes);
    for (FileGuard* const guard : {&pinned, &other_rank}) {
        EXPECT_EQ(*guard->read(folder / "in", "-f", any_size), "precious");
        EXPECT_THROW((void)guard->read(folder / "late", "-h", any_size), InputError);
        EXPECT_EQ(guard->digest(folder / "in"), file_digest("precious"));
        EXPECT_EQ(guard->digest(folder / "late"), no_file);
    }
}

TEST(FileDigest, IsWhatTheFirstReleasesCheckpointsHold) {
    std::string two_blocks;
    for (int row = 0; row < 60'000; ++row) two_blocks += "1 1 7 0 0 0 200 0 1\n";
    EXPECT_EQ(file_digest(two_blocks), 0x2b8e62fc08c166c6U);
}

TEST_F(Guarded, WritersOfOneFileTakeTurns) {
    {
        const AtomicFile first(folder / "out");
        EXPECT_THROW(AtomicFile(folder / "out", std::chrono::seconds(0)), FileBusy);
    }
    const auto write = [&](const char* text) {
        for (int i = 0; i < 20; ++i) write_file_atomically(folder / "out", text);
    };
    std::thread other(write, "one");
    write("another");
    other.join();
    EXPECT_THAT(read_file(folder / "out", any_size), testing::AnyOf("one", "another"));
    EXPECT_THAT(folder.names(), testing::ElementsAre("in", "out"));
}

}  // namespace
}  // namespace starstream
