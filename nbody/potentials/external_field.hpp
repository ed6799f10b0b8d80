// All that acts on the bodies besides their own gravity, as plain data. Times are in Gyr from today.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "nbody/potentials/lmc_model.hpp"
#include "nbody/potentials/part.hpp"
#include "nbody/potentials/phase_point.hpp"

namespace starstream::nbody {

/// Chandrasekhar's friction on a perturber, from the parts that have no path.
struct Friction {
    double mass = 0;
    std::optional<double> coulomb_log{};  ///< ln(Lambda), or else max(0, ln(r / least_impact))
    double least_impact = 0;              ///< kpc
};

/// What carries one or more parts: a given trajectory, or an orbit in the rest of the field.
struct Path {
    std::vector<double> times;       ///< rising. An orbit has none.
    std::vector<PhasePoint> points;  ///< one for each time, or today's alone
    bool reflex = false;             ///< whether the Galaxy, and the frame with it, falls towards these parts
    std::optional<Friction> friction{};

    [[nodiscard]] bool is_orbit() const { return times.empty(); }
};

/// What a reverse orbit with the LMC leaves for the run.
struct LmcStart {
    Vec3 position{};
    Vec3 velocity{};
    std::vector<Vec3> shifts;  ///< the frame's acceleration at each step, kpc/Gyr^2
};

/// The path of a workunit's LMC, which goes by the run's steps and not by time.
struct WorkunitLmc {
    LmcStart start;
    LmcModel model;
    double reach = 0;  ///< the radius in kpc at which its friction ends
};

struct ExternalField {
    std::vector<Part> parts{};  ///< summed in this order
    std::vector<Path> paths{};
    std::function<Vec3(Vec3)> function{};  ///< a Lua function: call it from one thread, in body order
    std::optional<WorkunitLmc> lmc{};      ///< if set, it is path 0, and there is no other
    /// The parameters were checked by the workunit's own rules, and a bar lags by one step.
    bool from_workunit = false;

    [[nodiscard]] bool needs_cpu() const { return static_cast<bool>(function); }
    [[nodiscard]] bool has_galaxy() const { return from_workunit || !parts.empty(); }
};

/// Throws an InputError that names the part and its parameter.
void validate(const ExternalField& field);

/// Throws InputError unless each given trajectory reaches this time, give or take a rounding error.
void check_reaches(const std::vector<Path>& paths, double time);

/// In rad/Gyr, of the first part that turns, if any does.
[[nodiscard]] std::optional<double> bar_pattern_speed(const ExternalField& field);

/// A line of "KEY = VALUE" for each part and each path.
[[nodiscard]] std::string describe(const ExternalField& field);

}  // namespace starstream::nbody
