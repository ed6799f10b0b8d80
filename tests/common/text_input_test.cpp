#include "common/text_input.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cmath>

#include "common/error.hpp"
#include "common/random.hpp"

namespace starstream {
namespace {

TEST(LineReader, SkipsWhatHoldsNothingAndCountsEveryLine) {
    LineReader lines("\xEF\xBB\xBF# title\r\n\r\n  one \rtwo\n \t\n three", "f.txt");
    EXPECT_EQ(lines.next(), "one");
    EXPECT_EQ(lines.next(), "two");
    EXPECT_EQ(lines.next(), "three");
    EXPECT_THAT([&] { lines.fail("bad"); },
                testing::ThrowsMessage<InputError>(testing::StrEq("f.txt, line 6: bad")));
    EXPECT_EQ(lines.next(), std::nullopt);
}

TEST(ParseNumber, ReadsBackWhatIsPrinted) {
    Random random(3);
    for (int i = 0; i < 2000; ++i) {
        const double value = std::ldexp(random.open_open() - 0.5, i - 1000);
        ASSERT_EQ(parse_number(fmt::format("{:+}", value)), value);
    }
}

TEST(ParseNumber, TakesOnlyAWholeWord) {
    for (const char* word : {"", "+", "+-1", "1x", "1,5", " 1", "1e999"}) {
        EXPECT_EQ(parse_number(word), std::nullopt) << word;
    }
}

TEST(Quote, CannotPoseAsATag) { EXPECT_EQ(quote("<a>\n"), "'\\x3ca\\x3e\\x0a'"); }

TEST(ReadFile, RefusesAFileOverTheLimit) {
    EXPECT_THAT([] { return read_file(STARSTREAM_SOURCE_DIR "/LICENSE", 100); },
                testing::ThrowsMessage<InputError>(testing::HasSubstr("LICENSE is over the limit")));
}

}  // namespace
}  // namespace starstream
