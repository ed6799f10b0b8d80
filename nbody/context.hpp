#pragma once

#include <cstdint>

#include "common/vec3.hpp"
#include "nbody/level.hpp"
#include "nbody/softening.hpp"

namespace starstream::nbody {

enum class Criterion { exact, tree_code, sw93, bh86 };

/// `LMCfunction`, by its numbers.
enum class LmcProfile { plummer = 1, hernquist = 2, cut_off = 3 };

/// How one statistic's outliers are rejected.
struct Clipping {
    double sigma = 2.5;         ///< the cut, in standard deviations
    double correction = 1.111;  ///< the factor that restores the clipped variance

    bool operator==(const Clipping&) const = default;
};

/// A workunit's settings: Lua's `NBodyCtx`.
struct Context {
    Level level = oldest_level;

    double time_evolve = 0;  ///< Gyr
    double time_back = 0;    ///< Gyr; only shown in the histogram file
    double timestep = 0;     ///< Gyr
    std::int64_t steps = 0;  ///< the steps to run, after `Nstep_control`
    bool step_control = false;
    double controlled_steps = 900;

    Softening softening;
    Criterion criterion = Criterion::tree_code;
    double theta = 0;
    bool use_quadrupole = true;

    // Accepted from workunits, with no effect on a run.
    double tree_root_size = 4;
    bool allow_incest = false;
    bool quiet_errors = false;
    double orbit_b = 53.5;
    double orbit_r = 28.6;
    Vec3 orbit_velocity = {-156, 79, 107};

    double sun_distance = 8;  ///< the Sun is at (-sun_distance, 0, 0)
    Vec3 sun_velocity = {10.3, 229.2, 6.9};
    bool left_handed = true;  ///< false reverses the sign of beta

    bool lmc = false;
    LmcProfile lmc_profile = LmcProfile::plummer;
    double lmc_mass = 0;
    double lmc_scale = 0;
    double lmc_cutoff = 0;  ///< `LMCscale2`
    bool lmc_friction = false;
    double coulomb_log = 0;  ///< ln(Lambda); from level 94 on, a length

    std::int64_t calibration_runs = 0;
    bool use_best_likelihood = false;
    double best_likelihood_start = 0.95;  ///< as a fraction of the run

    bool use_beta_dispersion = true;
    bool use_velocity_dispersion = false;
    bool use_beta_mean = false;
    bool use_velocity_mean = false;
    bool use_distance = false;
    bool use_proper_motion = false;
    bool use_momentum = false;
    Clipping beta_clipping;
    Clipping velocity_clipping;
    Clipping distance_clipping;
    Clipping proper_motion_clipping;
    Clipping momentum_clipping;
    std::int64_t clipping_passes = 6;

    bool simple_output = true;
    bool stream_coordinate_output = false;  ///< `OutputLB`
    bool multi_output = false;
    std::int64_t output_frequency = 1000;
    bool initial_output = false;

    bool operator==(const Context&) const = default;
};

}  // namespace starstream::nbody
