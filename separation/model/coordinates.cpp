#include "separation/model/coordinates.hpp"

#include <cmath>

#include "common/maths.hpp"

namespace starstream::separation {
namespace {

/// The right ascension at which every stripe crosses the equator.
constexpr double node_degrees = 95;
/// The apparent magnitude at 1 kpc.
constexpr double magnitude_at_kpc = 14.2;

/// J2000. The matrix is orthogonal only to 1e-10, so directions are normalised after it.
Vec3 galactic_from_equatorial(Vec3 e) {
    return {dot({-0.054875539726, -0.873437108010, -0.483834985808}, e),
            dot({0.494109453312, -0.444829589425, 0.746982251810}, e),
            dot({-0.867666135858, -0.198076386122, 0.455983795705}, e)};
}

SepFrame frame_of(int wedge) {
    const SepAngle tilt = make_angle(to_radians(2.5 * wedge - 25 - (wedge > 46 ? 180 : 0)));
    const SepAngle node = make_angle(to_radians(node_degrees));
    const Vec3 east = {-node.sin, node.cos, 0};
    const Vec3 north = {0, 0, 1};
    return {galactic_from_equatorial({node.cos, node.sin, 0}),
            galactic_from_equatorial(tilt.cos * east + tilt.sin * north),
            galactic_from_equatorial(tilt.cos * north - tilt.sin * east)};
}

/// make_angle() for a whole catalogue, at a tenth of the cost: it turns the nearest whole degree by the
/// rest, whose series end at once. Each value errs by about 1e-15 at most.
SepAngle angle_of_degrees(double degrees) {
    static const std::array<SepAngle, 361> whole_degrees = [] {
        std::array<SepAngle, 361> angles{};
        for (std::size_t i = 0; i < angles.size(); ++i)
            angles[i] = make_angle(to_radians(static_cast<double>(i)));
        return angles;
    }();
    const double size = std::fmod(std::abs(degrees), 360.0);
    const long nearest = std::lround(size);
    const SepAngle whole = whole_degrees.at(static_cast<std::size_t>(nearest));
    const double x = to_radians(size - static_cast<double>(nearest));
    const double x2 = x * x;
    const double sine = x - x * x2 * (1.0 / 6 - x2 * (1.0 / 120));
    const double versine = x2 * (0.5 - x2 * (1.0 / 24 - x2 * (1.0 / 720)));
    return {whole.cos - (whole.cos * versine + whole.sin * sine),
            std::copysign(1.0, degrees) * (whole.sin + (whole.cos * sine - whole.sin * versine)), 0};
}

StripeAngles spherical(Vec3 v) {
    return {maths::degrees(maths::atan2(v.y, v.x)),
            maths::degrees(maths::atan2(v.z, maths::hypot(v.x, v.y)))};
}

}  // namespace

double to_radians(double degrees) { return degrees * maths::radians(1); }
double radians_from_node(double mu) { return to_radians(mu - node_degrees); }
SepAngle make_angle(double radians, double weight) {
    return {maths::cos(radians), maths::sin(radians), weight};
}

Vec3 direction(const Star& star) {
    const SepAngle l = angle_of_degrees(star.l);
    const SepAngle b = angle_of_degrees(star.b);
    return {b.cos * l.cos, b.cos * l.sin, b.sin};
}

Star star_at(Vec3 direction, double r) {
    const auto [l, b] = spherical(direction);
    return {l < 0 ? l + 360 : l, b, r};
}

double magnitude_at(double distance) { return magnitude_at_kpc + 5 * maths::log10(distance); }
double distance_at(double magnitude) { return maths::exp10((magnitude - magnitude_at_kpc) / 5); }

StripeFrame::StripeFrame(int wedge) : axes_(frame_of(wedge)) {}

Vec3 StripeFrame::direction(StripeAngles angles) const {
    return sep_direction(axes_, make_angle(radians_from_node(angles.mu)), make_angle(to_radians(angles.nu)));
}

StripeAngles StripeFrame::angles(Vec3 direction, double near_mu) const {
    // The reciprocal basis, since the axes are not quite orthogonal.
    const auto [from_node, nu] = spherical({dot(direction, cross(axes_.ahead, axes_.pole)),
                                            dot(direction, cross(axes_.pole, axes_.node)),
                                            dot(direction, cross(axes_.node, axes_.ahead))});
    return {near_mu + std::remainder(from_node + node_degrees - near_mu, 360.0), nu};
}

std::array<Vec3, 3> StripeFrame::flattening() const {
    // Rodrigues' formula about pole x z, written out.
    const Vec3 p = direction({0, 90});
    const double k = 1 / (1 + p.z);
    return {{{1 - k * p.x * p.x, -k * p.x * p.y, -p.x}, {-k * p.x * p.y, 1 - k * p.y * p.y, -p.y}, p}};
}

}  // namespace starstream::separation
