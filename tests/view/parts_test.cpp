#include <gmock/gmock.h>

#include <cmath>
#include <random>

#include "common/vec3.hpp"
#include "view/film.hpp"
#include "view/frame.hpp"
#include "view/pace.hpp"
#include "view/server.hpp"

namespace starstream::view {
namespace {

double from_half(std::uint16_t bits) {
    const int exponent = bits >> 10 & 31;
    const double magnitude =
        std::ldexp((bits & 1023) + (exponent > 0 ? 1024 : 0), std::max(exponent, 1) - 25);
    return bits >> 15 != 0 ? -magnitude : magnitude;
}

std::vector<SsPhase> ball(std::size_t count, Vec3 centre) {
    std::mt19937 random(1);
    std::normal_distribution<double> normal(0, 0.1);
    std::vector<SsPhase> bodies(count);
    for (SsPhase& body : bodies)
        body.position = centre + Vec3{normal(random), normal(random), normal(random)};
    return bodies;
}

TEST(Half, IsTheNearestAndNeverInfinite) {
    for (std::uint16_t bits = 0; bits < 0x7bff; ++bits) {
        const double gap = from_half(bits + 1) - from_half(bits);
        ASSERT_EQ(to_half(from_half(bits) + 0.49 * gap), bits);
        ASSERT_EQ(to_half(-from_half(bits) - 0.51 * gap), (bits + 1) | 0x8000);
    }
    for (const double wild : {7e4, 1e300, HUGE_VAL, std::nan("")}) EXPECT_EQ(from_half(to_half(wild)), 65504);
}

TEST(FramePacker, ThinsALargeRunAndFavoursItsStars) {
    const std::vector<SsPhase> bodies = ball(1000, {});
    for (const auto& [stars, drawn_stars] : {std::pair{0, 0}, {10, 10}, {500, 50}, {990, 90}, {1000, 100}}) {
        const FramePacker packer(bodies, stars, 100);
        EXPECT_EQ(packer.drawn(), 100);
        EXPECT_EQ(packer.drawn_stars(), drawn_stars);
        EXPECT_EQ(packer.pack(bodies).size(), 48 + 12 * 100);
    }
    EXPECT_EQ(FramePacker(bodies, 300, 5000).drawn(), 1000);
}

TEST(Core, StaysWithTheRemnantWhileTheOuterBodiesLeave) {
    const Vec3 start = {30, -20, 10};
    std::vector<SsPhase> bodies = ball(4000, start);
    const Core core(bodies);
    EXPECT_NEAR(core.radius(), 0.154, 0.01);  // a Gaussian's median radius is 1.54 sigma
    for (std::size_t i = 0; i < bodies.size(); ++i) {
        Vec3& position = bodies[i].position;
        if (length(position - start) > 0.1 || i % 10 == 0) position.x += 0.02 * static_cast<double>(i);
        if (i % 101 == 0) position.y = std::nan("");
    }
    EXPECT_LT(length(core.centre(bodies).position - start), 0.1);
}

TEST(Film, KeepsItsEndsAndAnEvenSpreadWithinItsCapacity) {
    Film film(50);
    const auto frame = std::make_shared<const std::string>();
    for (std::int64_t step = 0; step <= 10'000; ++step) film.add(step, frame);
    EXPECT_EQ(frame.use_count(), 1 + 50);
    const std::vector<std::int64_t> steps = film.steps();
    EXPECT_EQ(steps.front(), 0);
    EXPECT_EQ(steps.back(), 10'000);
    for (std::size_t i = 1; i < steps.size(); ++i) EXPECT_LE(steps[i] - steps[i - 1], 2 * 10'000 / 48);
}

TEST(Pace, KeepsLooksWithinTheirShareOfARun) {
    constexpr double look_seconds = 1e-3;
    for (const double step_seconds : {1e-5, 1e-3, 1.0}) {
        Pace pace(1'000'000, 100'000);
        pace.stepped(100, 100 * step_seconds, false);
        pace.looked(look_seconds);
        const auto share = [&](bool watched) {
            return look_seconds / (static_cast<double>(pace.spacing(watched)) * step_seconds);
        };
        EXPECT_LT(share(false), 0.01);
        EXPECT_LT(share(true), 0.1);
        EXPECT_LT(pace.spacing(true), pace.spacing(false));
    }
}

TEST(Pace, GivesEvenTheBriefestRunAFilm) {
    Pace pace(1200, 256);
    pace.stepped(1000, 1e-3, true);
    pace.looked(1);
    EXPECT_EQ(pace.spacing(false), 100);
}

TEST(Server, KnowsALocalHost) {
    for (const char* host : {"127.0.0.1", "127.0.0.1:80", "LocalHost:8080", "[::1]", "[::1]:1"})
        EXPECT_TRUE(is_local_host(host)) << host;
    for (const char* host : {"", "80", "site.test", "127.0.0.1.site.test:80", "localhost.site.test",
                             "localhost:80@site.test", "site.test:127.0.0.1", "127.0.0.11", "0.0.0.0"})
        EXPECT_FALSE(is_local_host(host)) << host;
}

}  // namespace
}  // namespace starstream::view
