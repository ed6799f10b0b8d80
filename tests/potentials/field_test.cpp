#include "nbody/potentials/field.hpp"

#include <gmock/gmock.h>

#include <array>
#include <bit>
#include <complex>
#include <numbers>
#include <random>

#include "common/error.hpp"
#include "nbody/potentials/kinds/caustic.h"
#include "nbody/potentials/poisson.hpp"
#include "nbody/potentials/workunit_field.hpp"
#include "nbody/potentials/workunit_parts.hpp"
#include "tests/potentials/galaxies.hpp"
#include "tests/support/engines.hpp"

namespace starstream::kernels {
const cl_util::KernelSource& field_probe();
}

namespace starstream::nbody {
namespace {

constexpr std::array<Vec3, 3> axes = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};

/// Near the plane, on the z axis, and to both sides of a halo's edge; in no caustic ring.
constexpr std::array<Vec3, 6> probes = {
    {{9, 2.5, 0.15}, {-3, 4, -2}, {1, -1.5, 0.45}, {0, 0, 3}, {-8, -5, 6}, {12, -11, -9}}};

constexpr Vec3 lmc = {-1, -41, -28};

auto bits(Vec3 v) { return std::bit_cast<std::array<std::uint64_t, 3>>(v); }

std::vector<double> geometric(double first, double limit) {
    std::vector<double> values = {first};
    while (values.back() * 1.13 < limit) values.push_back(values.back() * 1.13);
    return values;
}

struct Columns {
    std::vector<double> x, y, z;

    explicit Columns(const std::vector<Vec3>& points) {
        for (const Vec3 point : points) {
            x.push_back(point.x);
            y.push_back(point.y);
            z.push_back(point.z);
        }
    }
    [[nodiscard]] Vec3 operator[](std::size_t i) const { return {x[i], y[i], z[i]}; }
};

/// Points from deep in the centre to past a disk's table, with some on the axes and in a caustic ring.
std::vector<Vec3> scattered_points(std::size_t count) {
    std::mt19937_64 random(5);
    std::uniform_real_distribution<double> uniform(-1, 1);
    std::vector<Vec3> points = {{0, 0, 0}, {0, 0, -2}, {5, 0, 0}, {0, 13.6, 0}, {13.55, 0, 0.4}};
    while (points.size() < count) {
        const Vec3 unit = {uniform(random), uniform(random), uniform(random)};
        const bool in_ring = points.size() % 8 == 0;
        points.push_back(in_ring ? Vec3{14, 0, 0} + 0.6 * unit
                                 : std::pow(10, 0.5 + 4 * uniform(random)) * unit);
    }
    return points;
}

class EachPart : public testing::TestWithParam<std::size_t> {
protected:
    const ExampleGalaxy& example = example_galaxies().at(GetParam());
    const Field field{parts_of(example.potential)};
    const Motion step = field.motion(example_time);
};

TEST_P(EachPart, AccelerationIsMinusTheGradientOfThePotential) {
    constexpr double h = 2e-4;
    for (const Vec3 x : probes) {
        Vec3 gradient{};
        for (const Vec3 axis : axes)
            gradient += axis * (example.phi(x + h * axis) - example.phi(x - h * axis)) / (2 * h);
        EXPECT_LT(length(field.acceleration(step, x) + gradient), example.tolerance * length(gradient))
            << x.x;
    }
}

TEST_P(EachPart, DensityFollowsFromTheDivergence) {
    constexpr double h = 1e-4;
    for (const Vec3 x : probes) {
        double divergence = 0;
        for (const Vec3 axis : axes) {
            divergence +=
                dot(axis, field.acceleration(step, x + h * axis) - field.acceleration(step, x - h * axis)) /
                (2 * h);
        }
        double density = -1;
        field.density(best_simd(), step, {&x.x, &x.y, &x.z, 1}, &density);
        if (!example.has_density) {
            EXPECT_EQ(density, 0);
            continue;
        }
        // A derivative's error is that of the acceleration over a length that is some part of r.
        const double scale = std::abs(divergence) + length(field.acceleration(step, x)) / length(x);
        EXPECT_NEAR(4 * std::numbers::pi * density, -divergence, 10 * example.tolerance * scale) << x.x;
    }
}

void expect_same_bits_at_simd_levels(const Field& field, const Motion& step) {
    const std::vector<Vec3> points = scattered_points(301);
    const Columns columns(points);
    const FieldPoints at = {columns.x.data(), columns.y.data(), columns.z.data(), points.size()};
    std::vector<double> expected_density(points.size());
    field.density(Simd::scalar, step, at, expected_density.data());
    for (const Simd simd : supported_simd()) {
        SCOPED_TRACE(simd_name(simd));
        Columns sum(points);
        field.add(simd, step, at, sum.x.data(), sum.y.data(), sum.z.data());
        for (std::size_t i = 0; i < points.size(); ++i) {
            ASSERT_TRUE(is_finite(sum[i])) << i;
            ASSERT_EQ(bits(sum[i]), bits(points[i] + field.acceleration(step, points[i]))) << i;
        }
        std::vector<double> density(points.size());
        field.density(simd, step, at, density.data());
        EXPECT_EQ(density, expected_density);
    }
}

void expect_same_bits_on_devices(const Field& field, const Motion& step) {
    constexpr std::size_t groups = 8;
    constexpr std::size_t group_size = 64;
    const std::vector<Vec3> points = scattered_points(groups * group_size);
    for (const cl_util::Engine& engine : test::device_engines()) {
        SCOPED_TRACE(engine.description);
        cl_util::Gpu& gpu = *engine.gpu;
        const auto constants = gpu.upload(field.constants());
        const auto motion = gpu.upload(step);
        const auto buffer = gpu.upload(points);
        gpu.launch(gpu.kernel(kernels::field_probe(), "field_probe"), groups, group_size,
                   {constants, motion, buffer});
        std::vector<Vec3> found(points.size());
        gpu.read(*buffer, found.data(), found.size() * sizeof(Vec3));
        for (std::size_t i = 0; i < points.size(); ++i) {
            ASSERT_EQ(bits(found[i]), bits(field.acceleration(step, points[i]))) << i;
        }
    }
}

TEST_P(EachPart, PotentialIsTheOneWrittenOutApart) {
    // Differences, since a potential that has no limit far away has no agreed zero.
    const Vec3 first = probes[0];
    for (const Vec3 x : probes) {
        EXPECT_NEAR(field.potential(step, x) - field.potential(step, first),
                    example.phi(x) - example.phi(first),
                    example.tolerance * length(field.acceleration(step, first)) * length(first))
            << x.x;
    }
}

TEST_P(EachPart, EverySimdLevelGivesTheSameBits) { expect_same_bits_at_simd_levels(field, step); }
TEST_P(EachPart, EveryDeviceGivesTheSameBits) { expect_same_bits_on_devices(field, step); }

INSTANTIATE_TEST_SUITE_P(Potentials, EachPart, testing::Range<std::size_t>(0, example_galaxies().size()),
                         [](const auto& test) { return example_galaxies()[test.param].name; });

/// A part of this kind, with parameters that suit all kinds. It is tilted, off centre, and turns on a path.
Part placed_example(const Kind& kind) {
    Part part{kind.name,     {}, {}, {{0.6, 0, 0.8}, {0, 1, 0}, {-0.8, 0, 0.6}}, {0.3, 0.2, -0.1},
              Spin{0.5, 40}, 0};
    const std::array values = {3e3, 2.5, 0.9, 1.2, 0.8, 0.85};
    part.parameters.assign(values.begin(), values.begin() + std::ssize(kind.parameters));
    const Density lopsided = [](std::span<const Vec3> points) {
        std::vector<double> rho;
        for (const Vec3 x : points) rho.push_back(std::pow(9 + dot(x, x) + x.z + 0.5 * x.x * x.y, -2.5));
        return rho;
    };
    if (part.kind == "Multipole") part.table = multipole_table(lopsided, {1e-2, 1e3}, 4, 3);
    if (part.kind == "Axisymmetric") part.table = axisymmetric_table(lopsided, {1e-2, 1e3}, 16);
    return part;
}

/// An entry of kinds() is tested here without a line of its own.
class EachKind : public testing::TestWithParam<std::size_t> {
protected:
    const Kind& kind = kinds().at(GetParam());
    const Part part = placed_example(kind);
    const Field field{std::span(&part, 1)};
    const Motion step = field.motion(example_time, std::array<Vec3, 1>{{{0.1, -0.2, 0.3}}});
};

TEST_P(EachKind, PotentialAccelerationAndDensityAgree) {
    validate(part);
    constexpr double h = 1e-4;
    const bool approximate = kind.tabulate != nullptr || part.table || part.kind == "Freeman series";
    const double tolerance = approximate ? 2e-3 : 1e-6;
    for (const Vec3 x : probes) {
        Vec3 gradient{};
        double divergence = 0;
        for (const Vec3 axis : axes) {
            gradient +=
                axis * (field.potential(step, x + h * axis) - field.potential(step, x - h * axis)) / (2 * h);
            divergence +=
                dot(axis, field.acceleration(step, x + h * axis) - field.acceleration(step, x - h * axis)) /
                (2 * h);
        }
        EXPECT_LT(length(field.acceleration(step, x) + gradient), tolerance * length(gradient)) << x.x;
        if (part.kind == "Freeman series" || part.kind == "caustic rings") continue;
        double density = -1;
        field.density(best_simd(), step, {&x.x, &x.y, &x.z, 1}, &density);
        EXPECT_NEAR(4 * std::numbers::pi * density, -divergence,
                    tolerance * (std::abs(divergence) + length(gradient) / length(x)))
            << x.x;
    }
}

TEST_P(EachKind, EveryBackEndGivesTheSameBits) {
    expect_same_bits_at_simd_levels(field, step);
    expect_same_bits_on_devices(field, step);
}

INSTANTIATE_TEST_SUITE_P(Kinds, EachKind, testing::Range<std::size_t>(0, kinds().size()),
                         [](const auto& test) {
                             std::string name = kinds()[test.param].name;
                             std::ranges::replace(name, ' ', '_');
                             return name;
                         });

TEST(Field, TakesAnyNumberOfPartsInAnyPlacement) {
    std::vector<Part> parts;
    for (std::size_t i = 0; i < 300; ++i) {
        Part& part = parts.emplace_back(placed_example(kind_named(i % 7 == 0 ? "Burkert" : "MiyamotoNagai")));
        part.origin.x = 0.1 * static_cast<double>(i);
        if (i % 2 == 0) part.parameters[0] = -1e3;
        if (i % 4 < 3) part.axes.clear();
        if (i % 4 < 2) part.spin.reset();
        if (i % 4 < 1) part = {part.kind, part.parameters};
    }
    const Field field(parts);
    const Motion step = field.motion(example_time, probes);
    expect_same_bits_at_simd_levels(field, step);
    expect_same_bits_on_devices(field, step);
}

TEST(Validation, RefusesAPartThatADamagedCheckpointMightHold) {
    const auto with = [](const std::function<void(Part&)>& change) {
        ExternalField field{{placed_example(kind_named("Multipole"))}, {{{}, {PhasePoint{}}}}};
        change(field.parts[0]);
        validate(field);
    };
    EXPECT_NO_THROW(with([](Part&) {}));
    EXPECT_THROW(with([](Part& p) { p.kind = "Monopole"; }), InputError);
    EXPECT_THROW(with([](Part& p) { p.parameters.clear(); }), InputError);
    EXPECT_THROW(with([](Part& p) { p.table.reset(); }), InputError);
    EXPECT_THROW(with([](Part& p) {
                     p.table = Table{{10, 0, 0, 0, 1}, std::vector<double>(20), {}};
                 }),
                 InputError);
    EXPECT_THROW(with([](Part& p) { p.axes.push_back({}); }), InputError);
    EXPECT_THROW(with([](Part& p) { p.path = 1; }), InputError);
}

TEST(Field, IsTheSumOfItsPartsAndTheLmc) {
    Potential galaxy = milky_way();
    galaxy.disk = {DiskKind::double_exponential, 3e5, 3, 0.4};
    galaxy.disk2 = {DiskKind::sech2_exponential, 1e5, 3, 0.4};
    Context context;
    context.lmc_mass = 4e5;
    context.lmc_scale = 15;
    const Field field(external_field({galaxy, {}, LmcStart{}}, context).parts);
    const Motion step = field.motion(0, {&lmc, 1});
    for (const Vec3 x : probes) {
        const Vec3 expected = acceleration({galaxy.spherical, {}, {}, galaxy.halo}, x) +
                              acceleration({{}, galaxy.disk, {}, {}}, x) +
                              acceleration({{}, galaxy.disk2, {}, {}}, x) +
                              4e5 * (lmc - x) / std::pow(std::hypot(length(lmc - x), 15), 3);
        EXPECT_LT(length(field.acceleration(step, x) - expected), 1e-14 * length(expected));
        for (const Simd simd : supported_simd()) {
            Vec3 sum{};
            field.add(simd, step, {&x.x, &x.y, &x.z, 1}, &sum.x, &sum.y, &sum.z);
            EXPECT_EQ(sum, field.acceleration(step, x));
        }
    }
    expect_same_bits_on_devices(field, step);
}

TEST(Field, LmcPullsWithTheMassThatItsProfileEncloses) {
    constexpr double mass = 2e6;
    constexpr double a = 39.8;
    constexpr double c = 16.6;
    for (const LmcProfile profile : {LmcProfile::hernquist, LmcProfile::cut_off}) {
        Context context;
        context.lmc_profile = profile;
        context.lmc_mass = mass;
        context.lmc_scale = a;
        context.lmc_cutoff = c;
        const Field field(external_field({{}, {}, LmcStart{}}, context).parts);
        const Motion step = field.motion(0, {&lmc, 1});
        for (const double d : geometric(0.01, 1e4)) {
            const double enclosed = profile == LmcProfile::hernquist || d <= c
                                        ? mass * std::pow(d / (d + a), 2)
                                        : mass * std::pow(c / (c + a), 2) *
                                              (1 + a * (std::exp(-2) - std::exp(-2 * d / c)) / (c + a));
            const Vec3 x = lmc + Vec3{0, d, 0};
            EXPECT_NEAR(field.acceleration(step, x).y * d * d / enclosed, -1, 1e-11) << d;
            for (const Simd simd : supported_simd()) {
                Vec3 sum{};
                field.add(simd, step, {&x.x, &x.y, &x.z, 1}, &sum.x, &sum.y, &sum.z);
                EXPECT_EQ(sum, field.acceleration(step, x));
            }
        }
        EXPECT_EQ(field.acceleration(step, lmc), Vec3{});
        expect_same_bits_on_devices(field, step);
    }
}

TEST(ExponentialSphere, KeepsItsDigitsNearTheCentre) {
    const Potential sphere = {{}, {DiskKind::exponential, 1, 1}, {}, {}};
    EXPECT_EQ(acceleration(sphere, {}), Vec3{});
    for (const double r : geometric(1e-12, 1e-5))
        EXPECT_NEAR(acceleration(sphere, {r, 0, 0}).x, -0.5 + r / 3 - r * r / 8, 1e-15) << r;
    EXPECT_NEAR(acceleration(sphere, {0.25 - 1e-15, 0, 0}).x, acceleration(sphere, {0.25, 0, 0}).x, 1e-14);
}

TEST(ThickDisk, BecomesTheRazorThinDiskInThePlane) {
    // Freeman's rotation curve, out to where the table ends and a point mass takes over.
    const Potential thin = {{}, {DiskKind::double_exponential, 1, 1, 1e-7}, {}, {}};
    for (const double radius : geometric(0.05, 600)) {
        const double y = radius / 2;
        const double pull = y * (std::cyl_bessel_i(0, y) * std::cyl_bessel_k(0, y) -
                                 std::cyl_bessel_i(1, y) * std::cyl_bessel_k(1, y));
        EXPECT_NEAR(acceleration(thin, {radius, 0, 0}).x, -pull, 1e-4 * pull) << radius;
    }
    for (const double radius : geometric(600, 1e5)) {
        EXPECT_NEAR(acceleration(thin, {radius, 0, 0}).x * radius * radius, -1, 1e-4) << radius;
    }
}

TEST(ThickDisk, SharesItsTableWithDisksOfTheSameShape) {
    Potential potential = {{}, {DiskKind::sech2_exponential, 1, 1, 1}, {}, {}};
    const Vec3 light = acceleration(potential, {1, 2, 3});
    potential.disk.mass = 2;
    EXPECT_FALSE(needs_new_table(parts_of(potential)[0]));
    EXPECT_EQ(acceleration(potential, {1, 2, 3}), 2 * light);
    potential.disk.scale_height = -1;
    EXPECT_TRUE(needs_new_table(parts_of(potential)[0]));
    EXPECT_THROW((void)acceleration(potential, {1, 2, 3}), InputError);
}

TEST(FreemanDisk, PullsInwardNearTheCentreAndIsSmoothWhereItsSeriesEnds) {
    const Potential disk = {{}, {DiskKind::freeman, 1, 1}, {}, {}};
    for (const double radius : geometric(0.01, 1)) EXPECT_LT(acceleration(disk, {radius, 0, 0}).x, 0);
    EXPECT_NEAR(acceleration(disk, {4 - 1e-13, 0, 0}).x, acceleration(disk, {4 + 1e-13, 0, 0}).x, 1e-14);
}

TEST(CausticRing, InsideFieldIsTheAlternatingSumOverItsFourFlows) {
    // Roots chosen first: t1 + t2 + t3 + t4 = 2 and the quartic has no linear term.
    for (const auto& [t1, t2] : {std::pair(-0.1, 0.13), std::pair(-0.05, 0.06), std::pair(-0.15, 0.27)}) {
        const double sum = 2 - t1 - t2;
        const double product = -t1 * t2 * sum / (t1 + t2);
        const double half_gap = std::sqrt(sum * sum / 4 - product);
        const double xi = 1 - (t1 * t2 + product + (t1 + t2) * sum);
        const double eta = 2 * std::sqrt(-t1 * t2 * product);
        std::complex<double> expected = -0.5;
        double sign = -0.5;
        for (const double t : {t1, t2, sum / 2 - half_gap, sum / 2 + half_gap}) {
            expected += sign * std::sqrt(std::complex(2 * t - 1 + xi, -eta));
            sign = -sign;
        }
        const double spread = std::sqrt(1 + 8 * xi);
        const Vec3 found = ss_caustic_inside(xi, eta, (3 - spread) / 4, (3 + spread) / 4);
        EXPECT_NEAR(found.x, expected.real(), 1e-12);
        EXPECT_NEAR(found.y, expected.imag(), 1e-12);
    }
}

}  // namespace
}  // namespace starstream::nbody
