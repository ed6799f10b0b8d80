#pragma once

#include "common/vec3.hpp"
#include "nbody/dynamics.hpp"
#include "nbody/observation.hpp"
#include "nbody/output_settings.hpp"

namespace starstream::nbody {

/// `LMCfunction`, by its numbers.
enum class LmcProfile { plummer = 1, hernquist = 2, cut_off = 3 };

/// A workunit's settings as Lua's `NBodyCtx` holds them: the parts of a Model, and what only a script has.
struct Context : Dynamics, Observation, OutputSettings {
    bool step_control = false;
    double controlled_steps = 900;

    bool lmc = false;
    LmcProfile lmc_profile = LmcProfile::plummer;
    double lmc_mass = 0;
    double lmc_scale = 0;
    double lmc_cutoff = 0;  ///< `LMCscale2`
    bool lmc_friction = false;
    double coulomb_log = 0;  ///< ln(Lambda); from level 94 on, a length

    // Accepted from workunits, with no effect on a run.
    double time_back = 0;  ///< Gyr; shown in the histogram file
    bool use_quadrupole = true;
    double tree_root_size = 4;
    bool allow_incest = false;
    bool quiet_errors = false;
    double orbit_b = 53.5;
    double orbit_r = 28.6;
    Vec3 orbit_velocity = {-156, 79, 107};

    bool operator==(const Context&) const = default;
};

}  // namespace starstream::nbody
