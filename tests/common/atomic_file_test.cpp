#include "common/atomic_file.hpp"

#include <gmock/gmock.h>

#include "common/error.hpp"
#include "common/text_input.hpp"
#include "tests/support/scratch.hpp"

namespace starstream {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;

TEST(AtomicFile, TheOldContentStaysUntilTheCommit) {
    const test::ScratchFolder folder;
    write_file_atomically(folder / "out", "old");
    {
        AtomicFile abandoned(folder / "out");
        abandoned.write(std::string(100'000, 'x'));
        EXPECT_EQ(read_file(folder / "out", 10), "old");
    }
    EXPECT_THAT(folder.names(), ElementsAre("out"));
    EXPECT_EQ(read_file(folder / "out", 10), "old");
}

TEST(AtomicFile, ALinkAndItsTargetsPermissionsSurvive) {
    const test::ScratchFolder folder;
    const fs::perms private_file = fs::perms::owner_read | fs::perms::owner_write;
    fs::create_symlink("target", folder / "link");
    write_file_atomically(folder / "link", "old");
    fs::permissions(folder / "target", private_file);
    write_file_atomically(folder / "link", "new");
    EXPECT_TRUE(fs::is_symlink(folder / "link"));
    EXPECT_EQ(read_file(folder / "target", 10), "new");
    EXPECT_EQ(fs::status(folder / "target").permissions(), private_file);
}

TEST(AtomicFile, TheCheckLeavesNothingAndNamesWhatItRefuses) {
    const test::ScratchFolder folder;
    check_writable(folder / "out");
    EXPECT_THAT(folder.names(), testing::IsEmpty());
    for (const std::string& path : {folder / "absent/out", folder / "."}) {
        EXPECT_THAT([&] { check_writable(path); },
                    testing::ThrowsMessage<OutputError>(testing::HasSubstr(path)));
    }
}

}  // namespace
}  // namespace starstream
