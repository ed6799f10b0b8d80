#include "nbody/workunit/initial_bodies.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <array>
#include <cmath>

#include "common/error.hpp"
#include "common/random.hpp"

namespace starstream::nbody {
namespace {

TEST(InitialBodies, RandomBodiesSurviveEveryWayOfSavingThem) {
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
                                                       plain_type(id == 0 || number() < 0)});
            text += pick(std::array{"\n", "\r\n", "\r", "\r\n \t\r\n", "\n  # note\n"});
            text += body.dark() ? pick(std::array{"-1", "-1.0", " -7"})
                                : pick(std::array{"1", "+1", "0", "-0.5"});
            for (const double value : {1.0 * id, body.position.x, body.position.y, body.position.z,
                                       body.velocity.x, body.velocity.y, body.velocity.z, body.mass})
                text += fmt::format("{}{}", pick(std::array{" ", "\t", "  \t ", ";"}), value);
            text += pick(std::array{"", " ", "\textra, words"});
        }
        const std::vector<Body> read = parse_initial_bodies(text, "bodies");
        ASSERT_TRUE(std::ranges::equal(read, bodies, [](const Body& a, const Body& b) {
            return a.position == b.position && a.velocity == b.velocity && a.mass == b.mass && a.id == b.id &&
                   a.type == b.type;
        })) << text;
    }
}

TEST(InitialBodies, ABadLineIsRefusedWithItsNumberAndCause) {
    for (const auto& [line, cause] : {std::pair{"1 1 0 0 0 0 0 0", "mass is missing"},
                                      {"1, 1, 0, 0, 0, 0, 0, 0, 1", "spaces or tabs"},
                                      {"1 1 0 0 0 0 0 0 1,5", "mass holds '1,5'"},
                                      {"1 1 0 nan 0 0 0 0 1", "y holds 'nan'"},
                                      {"1 1 0 0 0 1e999 0 0 1", "vx holds '1e999'"},
                                      {"1;1;0;;0;0;0;0;1;1", "y is empty"},
                                      {"1 3e9 0 0 0 0 0 0 1", "32 bits"},
                                      {"1 1 0 0 0 0 0 0 -1", "negative"}}) {
        const std::string text = std::string("# header\r\n1 1 0 0 0 0 0 0 1\r\n") + line;
        EXPECT_THAT([&] { static_cast<void>(parse_initial_bodies(text, "in.txt")); },
                    testing::ThrowsMessage<InputError>(
                        testing::AllOf(testing::StartsWith("in.txt, line 3: "), testing::HasSubstr(cause))));
    }
}

/// The types in a file whose rows start with these words.
std::vector<int> types_of(std::string text, std::initializer_list<const char*> firsts) {
    for (const char* const first : firsts) text += fmt::format("{}\t\t1\t0\t0\t0\t0\t0\t0\t1\n", first);
    std::vector<int> types;
    for (const Body& body : parse_initial_bodies(text, "in.txt")) types.push_back(body.type);
    return types;
}

TEST(InitialBodies, TheValuesOfTheFirstColumnDecideWhichAreDark) {
    using testing::ElementsAre;
    EXPECT_THAT(types_of("#ignore id\n", {"0.0", "1.0"}), ElementsAre(1, -1));
    EXPECT_THAT(types_of("#ignore id\n", {"1", "1.5"}), ElementsAre(1, 1));
    EXPECT_THAT(types_of("", {"0", "1", "2", "-3e20"}), ElementsAre(1, 1, 1, -1));
    EXPECT_THAT(types_of("# a prototype\n# type\n", {"2", "-3"}), ElementsAre(1, -1));
}

TEST(InitialBodies, AFirstLineThatSaysTypeGivesTypes) {
    EXPECT_THAT(types_of("\xEF\xBB\xBF#type\tid\r\n", {"2.7", "-3", "1"}), testing::ElementsAre(2, -3, 1));
    EXPECT_THAT(
        [] {
            types_of("# type id\n", {"1", "0.5"});
        },
        testing::ThrowsMessage<InputError>(testing::StartsWith("in.txt, line 3: the type is 0")));
}

TEST(InitialBodies, AHeadingWithAnotherOrderIsRefused) {
    for (const char* heading :
         {"# kind id x y z vx vy vz mass age", "#ignore\tindex\tX\tY\tZ\tv_x\tv_y\tv_z\tweight",
          "# kind id x [kpc] y [kpc] z [kpc] vx vy vz m", "# mass 12, with x y z and vx vy vz"})
        EXPECT_THAT(types_of(std::string(heading) + "\n", {"-1"}), testing::ElementsAre(-1)) << heading;
    for (const char* heading :
         {"# kind id mass x y z vx vy vz", "# kind id vx vy vz x y z m", "# id kind x y z vx vy vz m",
          "# ignore id x y z l b r v_x v_y v_z mass", "# ignore id l b r v_x v_y v_z mass"}) {
        EXPECT_THAT(
            [&] { types_of(std::string(heading) + "\n", {"-1"}); },
            testing::ThrowsMessage<InputError>(testing::HasSubstr("must be 'kind id x y z vx vy vz mass'")))
            << heading;
    }
}

}  // namespace
}  // namespace starstream::nbody
