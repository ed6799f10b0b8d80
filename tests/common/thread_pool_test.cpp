#include "common/thread_pool.hpp"

#include <gmock/gmock.h>

#include <stdexcept>
#include <string>
#include <vector>

namespace starstream {
namespace {

TEST(ThreadPool, RunsEachTaskOnceInLoopAfterLoop) {
    ThreadPool pool(7);
    for (std::size_t count = 0; count < 300; ++count) {
        std::vector<int> calls(count);
        pool.for_ranges(count, 3, [&](std::size_t begin, std::size_t end, int thread) {
            EXPECT_LT(thread, pool.size());
            for (std::size_t i = begin; i < end; ++i) ++calls[i];
        });
        ASSERT_THAT(calls, testing::Each(1));
    }
}

TEST(ThreadPool, RethrowsTheFirstFailureAndGoesOn) {
    ThreadPool pool(3);
    const auto failing = [](std::size_t index, int) {
        if (index % 10 == 7) throw std::runtime_error(std::to_string(index));
    };
    EXPECT_THAT([&] { pool.for_each(100, failing); },
                testing::ThrowsMessage<std::runtime_error>(testing::StrEq("7")));
    EXPECT_NO_THROW(pool.for_each(7, failing));
}

}  // namespace
}  // namespace starstream
