#include "nbody/potentials/external_field.hpp"

#include <algorithm>

#include "nbody/potentials/kind.hpp"

namespace starstream::nbody {
namespace {

/// How far past its ends a trajectory is followed, as a share of its span.
constexpr double trajectory_slack = 1e-6;

void validate(const Path& path) {
    const KeyChecks check{"a moving part"};
    if (path.is_orbit() ? path.points.size() != 1
                        : path.times.size() < 2 || path.points.size() != path.times.size())
        throw InputError("a trajectory needs two times or more, and a position and a velocity at each");
    for (const PhasePoint& point : path.points) {
        check.finite("position", point.position);
        check.finite("velocity", point.velocity);
    }
    for (std::size_t i = 0; i < path.times.size(); ++i)
        check.require(i == 0 || path.times[i] > path.times[i - 1], "times", "finite and rising",
                      path.times[i]);
    if (!path.friction) return;
    if (!path.is_orbit()) throw InputError("friction cannot act on a part whose trajectory is given");
    check.not_negative("mass", path.friction->mass);
    if (path.friction->coulomb_log) {
        check.not_negative("coulomb_log", *path.friction->coulomb_log);
    } else {
        check.positive("least_impact", path.friction->least_impact);
    }
}

std::string triple(Vec3 v) { return fmt::format("({}, {}, {})", v.x, v.y, v.z); }

std::string describe(const Part& part) {
    const Kind& kind = kind_named(part.kind);
    std::string text = part.kind + '(';
    for (std::size_t i = 0; i < part.parameters.size(); ++i)
        text += fmt::format("{}{} = {}", i == 0 ? "" : ", ", kind.parameters[i].name, part.parameters[i]);
    text += ')';
    if (!part.axes.empty()) text += ", axes";
    for (const Vec3 axis : part.axes) text += ' ' + triple(axis);
    if (part.origin != Vec3{}) text += ", origin " + triple(part.origin);
    if (part.spin)
        text += fmt::format(", angle {} rad, pattern speed {} rad/Gyr", part.spin->angle,
                            part.spin->pattern_speed);
    if (part.path) text += fmt::format(", on path {}", *part.path + 1);
    return text;
}

std::string describe(const Path& path) {
    std::string text = path.is_orbit()
                           ? fmt::format("an orbit from {} at {} today", triple(path.points[0].position),
                                         triple(path.points[0].velocity))
                           : fmt::format("{} points from {} to {} Gyr", path.times.size(), path.times.front(),
                                         path.times.back());
    if (path.reflex) text += ", with the Galaxy's reflex";
    if (const auto& friction = path.friction) {
        text += fmt::format(", with friction on a mass of {} and ln(Lambda) = {}", friction->mass,
                            friction->coulomb_log ? fmt::format("{}", *friction->coulomb_log)
                                                  : fmt::format("ln(r / {})", friction->least_impact));
    }
    return text;
}

}  // namespace

void validate(const ExternalField& field) {
    if (field.lmc) validate(field.lmc->model, "LMC");
    if (field.lmc && !field.paths.empty())
        throw InputError("a workunit's LMC cannot be joined by other moving parts");
    for (const Path& path : field.paths) validate(path);
    for (const Part& part : field.parts) {
        if (field.from_workunit) {
            validate_structure(part);
        } else {
            validate(part);
        }
        if (part.path && *part.path >= (field.lmc ? 1 : field.paths.size()))
            throw InputError(fmt::format("{}: its path does not exist", part.kind));
    }
}

void check_reaches(const std::vector<Path>& paths, double time) {
    for (const Path& path : paths) {
        if (path.is_orbit()) continue;
        const double first = path.times.front();
        const double last = path.times.back();
        if (std::abs(time - std::clamp(time, first, last)) <= trajectory_slack * (last - first)) continue;
        throw InputError(
            fmt::format("a moving part's trajectory runs from {:g} to {:g} Gyr, but is needed at {:g} Gyr, "
                        "where 0 is today",
                        first, last, time));
    }
}

std::optional<double> bar_pattern_speed(const ExternalField& field) {
    for (const Part& part : field.parts) {
        if (part.spin) return part.spin->pattern_speed;
    }
    return std::nullopt;
}

std::string describe(const ExternalField& field) {
    if (field.parts.empty())
        return fmt::format("potential = {}\n", field.function ? "a Lua function" : "none");
    std::string text;
    for (std::size_t i = 0; i < field.parts.size(); ++i)
        text += fmt::format("part {} = {}\n", i + 1, describe(field.parts[i]));
    for (std::size_t i = 0; i < field.paths.size(); ++i)
        text += fmt::format("path {} = {}\n", i + 1, describe(field.paths[i]));
    return text;
}

}  // namespace starstream::nbody
