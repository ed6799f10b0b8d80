#include "nbody/workunit/body_file.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <array>
#include <cmath>

#include "common/error.hpp"
#include "common/random.hpp"

namespace starstream::nbody {
namespace {

TEST(BodyFile, RandomBodiesSurviveEveryWayOfSavingThem) {
    Random random(5);
    const auto pick = [&](const auto& list) {
        return list.at(static_cast<std::size_t>(random.close_open() * static_cast<double>(list.size())));
    };
    const auto number = [&] {
        return std::ldexp(random.open_open() - 0.5, pick(std::array{-60, 0, 9, 200}));
    };
    for (int trial = 0; trial < 200; ++trial) {
        std::vector<Body> bodies;
        std::string text = pick(std::array{"", "\xEF\xBB\xBF", "\xEF\xBB\xBF# kind id\r\n"});
        for (int id = -2; id < 3; ++id) {
            const Body body = bodies.emplace_back(Body{{number(), number(), number()},
                                                       {number(), number(), number()},
                                                       std::fabs(number()),
                                                       id,
                                                       number() < 0});
            text += pick(std::array{"\n", "\r\n", "\r", "\r\n \t\r\n", "\n  # note\n"});
            text += body.dark() ? pick(std::array{"-1", "-1.0", " -7"})
                                : pick(std::array{"1", "+1", "0", "-0.5"});
            for (const double value : {1.0 * id, body.position.x, body.position.y, body.position.z,
                                       body.velocity.x, body.velocity.y, body.velocity.z, body.mass})
                text += fmt::format("{}{}", pick(std::array{" ", "\t", "  \t "}), value);
            text += pick(std::array{"", " ", "\textra, words"});
        }
        const std::vector<Body> read = parse_body_file(text, "bodies");
        ASSERT_TRUE(std::ranges::equal(read, bodies, [](const Body& a, const Body& b) {
            return a.position == b.position && a.velocity == b.velocity && a.mass == b.mass && a.id == b.id &&
                   a.type == b.type;
        })) << text;
    }
}

TEST(BodyFile, ABadLineIsRefusedWithItsNumberAndCause) {
    for (const auto& [line, cause] : {std::pair{"1 1 0 0 0 0 0 0", "mass is missing"},
                                      {"1, 1, 0, 0, 0, 0, 0, 0, 1", "spaces or tabs"},
                                      {"1 1 0 0 0 0 0 0 1,5", "mass is '1,5'"},
                                      {"1 1 0 nan 0 0 0 0 1", "y is 'nan'"},
                                      {"1 1 0 0 0 1e999 0 0 1", "vx is '1e999'"},
                                      {"1 3e9 0 0 0 0 0 0 1", "32 bits"},
                                      {"1 1 0 0 0 0 0 0 -1", "negative"}}) {
        const std::string text = std::string("# header\r\n1 1 0 0 0 0 0 0 1\r\n") + line;
        EXPECT_THAT([&] { static_cast<void>(parse_body_file(text, "in.txt")); },
                    testing::ThrowsMessage<InputError>(
                        testing::AllOf(testing::StartsWith("in.txt, line 3: "), testing::HasSubstr(cause))));
    }
}

}  // namespace
}  // namespace starstream::nbody
