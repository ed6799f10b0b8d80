#include "nbody/potentials/field.hpp"

#include <algorithm>
#include <cstring>

#include "common/maths.hpp"
#include "nbody/potentials/pose.h"

namespace starstream::nbody {
namespace {

template <typename T>
constexpr std::size_t doubles_in = sizeof(T) / sizeof(double);

SsPlacement placement_of(const Part& part) {
    if (!part.axes.empty()) return SS_TILTED;
    if (part.spin) return SS_TURNED;
    return part.path || part.origin != Vec3{} ? SS_SHIFTED : SS_CENTRED;
}

}  // namespace

Field::Field(std::span<const Part> parts) {
    parts_.reserve(parts.size());
    kinds_.reserve(parts.size());
    tables_.reserve(parts.size());
    values_.reserve(parts.size());
    for (const Part& part : parts) append(part);
}

Field::Field(std::span<const Part> parts, std::optional<std::uint64_t> path) {
    for (const Part& part : parts) {
        if (part.path == path) append(part);
    }
}

void Field::append(const Part& part) {
    const Kind& kind = *kinds_.emplace_back(&kind_named(part.kind));
    const Table& table = *tables_.emplace_back(table_of(part));
    values_.push_back(table.values.data());
    SsPart& constants = parts_.emplace_back(kind.constants(part.parameters));
    constants.grid = table.grid;
    constants.placement = placement_of(part);
    if (constants.placement == SS_CENTRED) return;
    std::ranges::copy(part.axes, constants.axes);
    constants.motion = static_cast<ss_i64>(doubles_in<Vec3> + placements_.size() * doubles_in<SsPose>);
    placements_.push_back({part.origin, part.spin, part.path});
}

std::vector<double> Field::constants() const {
    std::vector<double> buffer(1 + parts_.size() * doubles_in<SsPart>);
    buffer[0] = static_cast<double>(parts_.size());
    for (std::size_t i = 0; i < parts_.size(); ++i) {
        SsPart part = parts_[i];
        part.table = std::ssize(buffer);
        std::memcpy(&buffer[1 + i * doubles_in<SsPart>], &part, sizeof part);
        buffer.insert(buffer.end(), tables_[i]->values.begin(), tables_[i]->values.end());
    }
    return buffer;
}

Motion Field::motion(double time, std::span<const Vec3> carriers, Vec3 frame_acceleration) const {
    Motion motion;
    motion.reserve(doubles_in<Vec3> + placements_.size() * doubles_in<SsPose>);
    for (const double value : {frame_acceleration.x, frame_acceleration.y, frame_acceleration.z})
        motion.push_back(value);
    for (const Placement& placement : placements_) {
        SsPose pose = {placement.origin, 1, 0};
        if (placement.spin) {
            const double angle = placement.spin->angle - placement.spin->pattern_speed * time;
            pose.cosine = maths::cos(angle);
            pose.sine = maths::sin(angle);
            pose.centre = ss_turn(pose.centre, pose.cosine, pose.sine);
        }
        if (placement.path) pose.centre += carriers[*placement.path];
        for (const double value : {pose.centre.x, pose.centre.y, pose.centre.z, pose.cosine, pose.sine})
            motion.push_back(value);
    }
    return motion;
}

bool Field::moves() const {
    return std::ranges::any_of(placements_,
                               [](const Placement& placement) { return placement.spin || placement.path; });
}

FieldParts Field::view(const Motion& motion) const {
    return {parts_.data(), values_.data(), parts_.size(), motion.data()};
}

void Field::add(Simd simd, const Motion& motion, FieldPoints points, double* ax, double* ay,
                double* az) const {
    SS_SIMD_SELECT(simd, add_field)(view(motion), points, ax, ay, az);
}

Vec3 Field::acceleration(const Motion& motion, Vec3 x) const {
    static const auto field_at = SS_SIMD_SELECT(best_simd(), field_at);
    return field_at(view(motion), x);
}

void Field::density(Simd simd, const Motion& motion, FieldPoints points, double* rho) const {
    SS_SIMD_SELECT(simd, find_density)(view(motion), points, rho);
}

double Field::potential(const Motion& motion, Vec3 x) const {
    double sum = 0;
    for (std::size_t i = 0; i < parts_.size(); ++i) {
        const SsPart& part = parts_[i];
        sum += kinds_[i]->potential(part, *tables_[i], ss_into_part(&part, ss_pose(&part, motion.data()), x));
    }
    return sum;
}

}  // namespace starstream::nbody
