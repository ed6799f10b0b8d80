#include "tests/stepping/classic_tree.hpp"

#include <algorithm>
#include <array>

namespace starstream::nbody::testing {
namespace {

struct Node {
    double mass = 0;
    Vec3 centre{};
    double opening_radius = 0;
    std::array<Vec3, 3> quadrupole{};
    std::vector<Node> children;
};

Vec3 softened_pull(double mass, Vec3 d, double eps2) {
    const double s2 = dot(d, d) + eps2;
    return d * (mass / (s2 * std::sqrt(s2)));
}

double opening_radius(const Context& context, Vec3 offset, double side) {
    if (context.criterion == Criterion::bh86) return side / context.theta;
    if (context.criterion == Criterion::tree_code) return side / context.theta + length(offset);
    const Vec3 corner = {std::abs(offset.x) + side / 2, std::abs(offset.y) + side / 2,
                         std::abs(offset.z) + side / 2};
    return length(corner) / context.theta;
}

Node build(const Context& context, const std::vector<Body>& bodies, Vec3 middle, double side) {
    if (bodies.size() == 1) return {bodies[0].mass, bodies[0].position, 0, {}, {}};
    Node node;
    for (const Body& body : bodies) {
        node.mass += body.mass;
        node.centre += body.mass * body.position;
    }
    node.centre = node.centre / node.mass;
    node.opening_radius = opening_radius(context, node.centre - middle, side);

    std::array<std::vector<Body>, 8> octants;
    for (const Body& body : bodies) {
        const Vec3 y = body.position - node.centre;
        node.quadrupole[0] += body.mass * (3 * y.x * y - Vec3{dot(y, y), 0, 0});
        node.quadrupole[1] += body.mass * (3 * y.y * y - Vec3{0, dot(y, y), 0});
        node.quadrupole[2] += body.mass * (3 * y.z * y - Vec3{0, 0, dot(y, y)});
        const Vec3 at = body.position - middle;
        octants[(at.x >= 0 ? 4 : 0) + (at.y >= 0 ? 2 : 0) + (at.z >= 0 ? 1 : 0)].push_back(body);
    }
    for (int i = 0; i < 8; ++i) {
        const Vec3 corner = {(i & 4) != 0 ? 1.0 : -1.0, (i & 2) != 0 ? 1.0 : -1.0, (i & 1) != 0 ? 1.0 : -1.0};
        if (!octants[i].empty())
            node.children.push_back(build(context, octants[i], middle + corner * (side / 4), side / 2));
    }
    return node;
}

Vec3 walk(const Context& context, const Node& node, Vec3 target) {
    const Vec3 d = node.centre - target;
    Vec3 sum{};
    if (length(d) < node.opening_radius) {
        for (const Node& child : node.children) sum += walk(context, child, target);
        return sum;
    }
    sum = softened_pull(node.mass, d, context.softening.least());
    if (!context.use_quadrupole) return sum;
    const double s2 = dot(d, d) + context.softening.least();
    const Vec3 qd = {dot(node.quadrupole[0], d), dot(node.quadrupole[1], d), dot(node.quadrupole[2], d)};
    return sum + (d * (2.5 * dot(d, qd) / s2) - qd) / (s2 * s2 * std::sqrt(s2));
}

}  // namespace

std::vector<Vec3> classic_gravity(const Context& context, std::span<const Body> bodies, std::size_t stride) {
    double side = context.tree_root_size;
    for (const Body& body : bodies) {
        const Vec3 x = body.position;
        while (side < 2 * std::max({std::abs(x.x), std::abs(x.y), std::abs(x.z)})) side *= 2;
    }
    const Node root = build(context, {bodies.begin(), bodies.end()}, {}, side);
    std::vector<Vec3> result;
    for (std::size_t i = 0; i < bodies.size(); i += stride)
        result.push_back(walk(context, root, bodies[i].position));
    return result;
}

std::vector<Vec3> exact_gravity(const Softening& softening, std::span<const Body> bodies,
                                std::size_t stride) {
    std::vector<Vec3> result;
    for (std::size_t i = 0; i < bodies.size(); i += stride) {
        Vec3 sum{};
        for (const Body& body : bodies)
            sum += softened_pull(body.mass, body.position - bodies[i].position,
                                 softening.between(bodies[i].type, body.type));
        result.push_back(sum);
    }
    return result;
}

}  // namespace starstream::nbody::testing
