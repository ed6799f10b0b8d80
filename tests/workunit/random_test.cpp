#include <gmock/gmock.h>

#include <set>

#include "common/random.hpp"
#include "tests/workunit/scripts.hpp"

namespace starstream::nbody::test {
namespace {

/// The first number of the stream that `create` makes.
double first_number(const std::string& create, std::uint32_t draw) {
    Script script = script_with("bodies = { Body.create(" + create + ":genrandOpenOpen(), V(), V()) }");
    script.draw = draw;
    return load_workunit(script).bodies.front().mass;
}

TEST(RandomStream, EachSeedAndDrawHasItsOwnAndDrawZeroIsThePlainSeeds) {
    EXPECT_EQ(first_number("DSFMT.create(5)", 0), Random(5).open_open());
    std::set<double> numbers;
    for (const char* const create : {"DSFMT.create(1)", "DSFMT.create(2)", "DSFMT.create(3)"}) {
        for (const std::uint32_t draw : {0, 1, 2, 3}) numbers.insert(first_number(create, draw));
    }
    EXPECT_EQ(numbers.size(), 12);
}

TEST(RandomStream, WithoutASeedItTakesTheRuns) {
    EXPECT_EQ(first_number("DSFMT.create()", 0), Random(7).open_open());
}

// On a sphere the mean of x⁴ + y⁴ + z⁴ is 3/5, with a deviation of 0.175. Scaled points of a cube give 0.54.
TEST(RandomStream, DirectionsAreIsotropic) {
    const Workunit workunit = load(R"(
        local random = DSFMT.create(3)
        for i = 1, 10000 do bodies[i] = Body.create(1, random:randomUnitVector(), random:randomVector(2)) end)");
    double sum = 0;
    for (const Body& body : workunit.bodies) {
        const Vec3 p = body.position;
        sum += p.x * p.x * p.x * p.x + p.y * p.y * p.y * p.y + p.z * p.z * p.z * p.z;
        ASSERT_NEAR(length(body.velocity), 2, 1e-14);
    }
    EXPECT_NEAR(sum / 10000, 0.6, 0.007);
}

}  // namespace
}  // namespace starstream::nbody::test
