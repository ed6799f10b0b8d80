#include <gmock/gmock.h>

#include "common/error.hpp"
#include "tests/workunit/scripts.hpp"

namespace starstream::nbody {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::ThrowsMessage;

HistogramSettings with_keys(const std::string& keys) {
    return load_histogram_settings(test::script_with("with(grid, {" + keys + "})")).value();
}

TEST(HistogramParams, TheFirstNRangeLimitsCount) {
    const std::string limits = "EMDRange = { 1, 2, 3, 4 }, ";
    EXPECT_THAT(with_keys(limits).emd_ranges, ElementsAre(1, 2, 3, 4));
    EXPECT_THAT(with_keys(limits + "nRange = 2").emd_ranges, ElementsAre(1, 2));
    EXPECT_THAT(with_keys(limits + "nRange = 0").emd_ranges, IsEmpty());
    for (const char* count : {"1", "3", "6", "-2", "2.5", "0/0"})
        EXPECT_THAT([&] { with_keys(limits + "nRange = " + count); },
                    ThrowsMessage<ScriptError>(HasSubstr("nRange")));
}

TEST(HistogramParams, OnlyAnLThatIsNotZeroReplacesTheDatas) {
    EXPECT_EQ(with_keys("L = { 0, 1e-5, 0 }, LErr = { 1, 2, 3 }"), with_keys(""));
    const HistogramSettings given = with_keys("L = { 0, -2e-5, 0 }, LErr = { 1, 2, 3 }");
    EXPECT_EQ(given.momentum, (Vec3{0, -2e-5, 0}));
    EXPECT_EQ(given.momentum_error, (Vec3{1, 2, 3}));
}

TEST(HistogramParams, DroppedKeysAreRefusedWithTheirLastRelease) {
    for (const std::string key : {"startRaw", "endRaw", "binSize", "center"})
        EXPECT_THAT([&] { with_keys(key + " = 1"); },
                    ThrowsMessage<ScriptError>(AllOf(HasSubstr(key), HasSubstr("1.40"))));
}

}  // namespace
}  // namespace starstream::nbody
