#include "cl_util/waiter.hpp"

#include <gtest/gtest.h>

namespace starstream::cl_util {
namespace {

using namespace std::chrono_literals;
using Duration = WaitSchedule::Duration;

struct Cost {
    Duration late{};
    Duration awake{};
    int naps = 0;
};

/// Follows the schedule on a made-up clock, for a device that is busy for `work`.
Cost simulate(WaitSchedule& schedule, Duration work) {
    constexpr Duration question = 1us;
    Cost cost;
    Duration now{};
    Duration last_busy{};
    while (now < work) {
        last_busy = now;
        const Duration nap = schedule.next_nap(now);
        cost.naps += nap > 0us ? 1 : 0;
        cost.awake += question;
        now += nap + question;
    }
    schedule.record(last_busy);
    cost.late = now - work;
    return cost;
}

TEST(WaitSchedule, AnUnforeseenWaitSleepsAndEndsSoonAfterTheWork) {
    for (Duration work = 1us; work < 10s; work = work * 3 / 2) {
        WaitSchedule schedule;
        const Cost cost = simulate(schedule, work);
        EXPECT_LE(cost.late, std::clamp<Duration>(work / 32, 20us, 1ms) + 1us) << work.count();
        EXPECT_LE(cost.awake, 160us + work / 1000) << work.count();
    }
}

TEST(WaitSchedule, ARepeatedWaitWakesOnlyAFewTimes) {
    for (const Duration work : {100us, 200us, 2000us, 16000us, 32000us}) {
        WaitSchedule schedule;
        for (int i = 0; i < 4; ++i) simulate(schedule, work);
        for (int i = 0; i < 20; ++i) {
            const Cost cost = simulate(schedule, work);
            EXPECT_LE(cost.naps, 7) << work.count();
            EXPECT_LE(cost.late, std::max<Duration>(work / 32, 20us) + 1us) << work.count();
        }
    }
}

TEST(WaitSchedule, AForecastThatOversleepsIsDropped) {
    WaitSchedule schedule;
    for (int i = 0; i < 4; ++i) simulate(schedule, 5s);
    EXPECT_LE(simulate(schedule, 100us).late, 35ms);
    EXPECT_LE(simulate(schedule, 100us).late, 21us);
}

TEST(WaitUntil, AsksUntilTheAnswerIsYes) {
    WaitSchedule schedule;
    int questions = 0;
    EXPECT_TRUE(wait_until([&] { return ++questions == 5; }, schedule));
    EXPECT_EQ(questions, 5);
}

}  // namespace
}  // namespace starstream::cl_util
