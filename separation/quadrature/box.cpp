#include "separation/quadrature/box.hpp"

#include <algorithm>
#include <cmath>

#include "common/vec3.hpp"

namespace starstream::separation {
namespace {

using PerAxis = std::array<double, 3>;

// The guards.
constexpr double widest_log_distance = 1.25;
constexpr double widest_half_angle = 0.25;            // radians
constexpr double steepest_stream = 120 * SEP_LOG2_E;  // a fall of e^120 across the box

/// Every point of a box is within `slack` of distance * edges[0] + sum of t_i edges[i], |t_i| <= halves[i].
struct Shape {
    double distance;
    std::array<Vec3, 3> edges;  ///< unit vectors along s, mu and nu
    PerAxis halves;             ///< kpc
    double slack;
};

Shape shape_of(const Box& box, const SepFrame& frame) {
    const double near = box.shells->atoms().front().distance;
    const double far = box.shells->atoms().back().distance;
    const SepAngle& mu = box.mu->centre();
    const SepAngle& nu = box.nu->centre();
    const Vec3 sight = sep_direction(frame, mu, nu);
    const Vec3 along = mu.cos * frame.ahead - mu.sin * frame.node;
    const double angle = box.mu->half_width() + box.nu->half_width();
    return {(near + far) / 2,
            {sight, along, cross(sight, along)},
            {(far - near) / 2, far * box.mu->half_width(), far * box.nu->half_width()},
            far * (angle * angle / 2 + 1e-9)};  // curvature, and the frame's own error
}

/// The density depends on the length of sun + map(v), where v is a point's offset from the Sun.
class Metric {
public:
    explicit Metric(const SepDensity& density) : density_(density) {}

    [[nodiscard]] Vec3 sun() const {
        return is_stream() ? Vec3{density_.sun_x, density_.sun_y, 0} : Vec3{-SEP_SUN, 0, 0};
    }
    [[nodiscard]] Vec3 map(Vec3 v) const {
        return is_stream() ? Vec3{dot(v, density_.across_x), dot(v, density_.across_y), 0}
                           : Vec3{v.x, v.y, v.z * density_.inverse_q};
    }
    /// The most that map() lengthens a vector.
    [[nodiscard]] double stretch() const {
        return is_stream() ? length(density_.across_y) : std::max(1.0, density_.inverse_q);
    }

private:
    [[nodiscard]] bool is_stream() const { return density_.kind == SEP_STREAM; }

    const SepDensity& density_;
};

/// Fills `nearest` and `farthest`, and returns how far each axis reaches in the density's metric.
PerAxis measure_reach(Outlook& result, const Box& box, const Shape& shape, const SepDensity& density) {
    const Metric metric(density);
    const Vec3 centre = metric.sun() + shape.distance * metric.map(shape.edges[0]);
    const double distance = length(centre);
    const Vec3 outward = distance > 0 ? centre / distance : Vec3{};
    double along = metric.stretch() * shape.slack;
    double in_all = along;
    PerAxis reach{};
    for (std::size_t i = 0; i < reach.size(); ++i) {
        const Vec3 edge = shape.halves.at(i) * metric.map(shape.edges.at(i));
        reach.at(i) = length(edge);
        along += std::abs(dot(edge, outward));
        in_all += reach.at(i);
    }
    result.nearest = std::isinf(distance) ? distance : std::max(0.0, distance - along);
    result.farthest = std::sqrt(distance * distance + 2 * distance * along + in_all * in_all);
    // An arc that runs along a stream's axis still bends away from it.
    reach[1] += metric.stretch() * shape.halves[1] * box.mu->half_width() / 2;
    reach[2] += metric.stretch() * shape.halves[2] * box.nu->half_width() / 2;
    return reach;
}

/// The least |sin b| of the box's lines of sight.
double least_latitude(const Box& box, const Shape& shape) {
    const double far = shape.distance + shape.halves[0];
    return std::max(0.0, std::abs(shape.edges[0].z) - std::abs(shape.edges[1].z) * box.mu->half_width() -
                             std::abs(shape.edges[2].z) * box.nu->half_width() - shape.slack / far);
}

Axis longest_axis(const Box& box, const PerAxis& reach, bool angles_only) {
    const bool splits_mu = !box.mu->direct() && (box.nu->direct() || reach[1] >= reach[2]);
    const Axis angle = splits_mu ? Axis::mu : Axis::nu;
    if (box.direct_angles()) return Axis::shells;
    if (box.shells->direct() || angles_only) return angle;
    return reach[0] >= reach[splits_mu ? 1 : 2] ? Axis::shells : angle;
}

template <typename Node>
std::array<Box, 2> split(const Box& box, Panel<Node>* Box::*member) {
    const std::array<Panel<Node>*, 2> panels = (box.*member)->halves();
    std::array<Box, 2> boxes = {box, box};
    boxes[0].*member = panels[0];
    boxes[1].*member = panels[1];
    return boxes;
}

}  // namespace

std::array<Box, 2> Box::halves(Axis axis) const {
    if (axis == Axis::shells) return split(*this, &Box::shells);
    return split(*this, axis == Axis::mu ? &Box::mu : &Box::nu);
}

std::vector<Box> root_boxes(Trees& trees) {
    std::vector<Box> boxes;
    for (Panel<SepShell>& shells : *trees.shells) {
        for (Panel<SepAngle>& mu : trees.mu) {
            for (Panel<SepAngle>& nu : trees.nu) boxes.push_back({&shells, &mu, &nu});
        }
    }
    return boxes;
}

Outlook outlook(const Box& box, const SepFrame& frame, const SepDensity& density) {
    const Shape shape = shape_of(box, frame);
    Outlook result{};
    const PerAxis reach = measure_reach(result, box, shape, density);
    if (density.kind == SEP_STREAM) {
        result.smooth =
            result.farthest * result.farthest - result.nearest * result.nearest <= steepest_stream;
        result.split = longest_axis(box, reach, false);
        return result;
    }

    // A direct panel's rules are exact, however wide it is.
    const auto narrow = [](const auto* panel, double widest) {
        return panel->direct() || panel->half_width() <= widest;
    };
    const bool small = narrow(box.shells, widest_log_distance / 2) && narrow(box.mu, widest_half_angle) &&
                       narrow(box.nu, widest_half_angle);
    if (density.kind == SEP_DISK) {
        // z keeps its sign along a line of sight, so the kink at z = 0 troubles only the angles.
        result.height = (shape.distance - shape.halves[0]) * least_latitude(box, shape);
        result.broken = result.height == 0 && !box.direct_angles();
        result.split = longest_axis(box, shape.halves, result.broken);
    } else {
        result.broken = density.kind == SEP_BROKEN && density.inner != density.outer &&
                        result.nearest <= density.r0 && result.farthest >= density.r0;
        result.split = longest_axis(box, small ? reach : shape.halves, false);
    }
    result.smooth = small && !result.broken;
    return result;
}

double greatest_density(const Outlook& outlook, const SepDensity& density) {
    const auto at = [&](double radius) {
        return sep_profile(static_cast<int>(density.kind), &density, radius * radius, outlook.height);
    };
    const bool jumps = outlook.broken && density.kind == SEP_BROKEN;
    return jumps ? std::max(at(outlook.nearest), at(density.r0)) : at(outlook.nearest);
}

}  // namespace starstream::separation
