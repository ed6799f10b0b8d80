#include "nbody/output/description.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <cmath>
#include <initializer_list>
#include <utility>

#include "common/arithmetic.hpp"
#include "nbody/gravity/settings.hpp"
#include "nbody/names.hpp"
#include "nbody/output/numbers.hpp"
#include "nbody/scoring/shape_names.hpp"

namespace starstream::nbody {
namespace {

template <typename Value>
std::string line(std::string_view key, const Value& value) {
    return fmt::format("{} = {}\n", key, value);
}

/// A part of the potential as Lua would build it. A key that the model lacks is 0, and is left out.
std::string part(std::string_view key, std::string_view family, std::string_view model,
                 std::initializer_list<std::pair<std::string_view, double>> members) {
    std::string list;
    for (const auto& [member, value] : members) {
        if (value != 0 && model != "none")
            list += fmt::format("{}{} = {}", list.empty() ? "" : ", ", member, value);
    }
    return fmt::format("{} = {}.{}{{{}}}\n", key, family, model, list);
}

std::string describe_disk(std::string_view key, const Disk& disk) {
    return part(key, "Disk", name_of(disk.kind),
                {{"mass", disk.mass},
                 {"scaleLength", disk.scale_length},
                 {"scaleHeight", disk.scale_height},
                 {"patternSpeed", disk.pattern_speed},
                 {"startAngle", disk.start_angle}});
}

std::string describe_halo(const Halo& halo) {
    return part("halo", "Halo", name_of(halo.kind),
                {{"vhalo", halo.vhalo},
                 {"mass", halo.mass},
                 {"rho0", halo.rho0},
                 {"scaleLength", halo.scale_length},
                 {"flattenX", halo.flatten_x},
                 {"flattenY", halo.flatten_y},
                 {"flattenZ", halo.flatten_z},
                 {"triaxAngle", halo.triax_angle},
                 {"gamma", halo.gamma},
                 {"lambda", halo.lambda}});
}

std::string triple(Vec3 v) { return fmt::format("({}, {}, {})", v.x, v.y, v.z); }

template <typename Number>
std::string list_or_number(const std::vector<Number>& numbers) {
    const std::string text = fmt::format("{}", fmt::join(numbers, ", "));
    return numbers.size() == 1 ? text : '{' + text + '}';
}

std::string as_comments(std::string_view lines) {
    std::string text;
    for (const char c : lines) {
        if (text.empty() || text.back() == '\n') text += c == '\n' ? "#" : "# ";
        text += c;
    }
    return text;
}

}  // namespace

std::string describe(const HistogramSettings& settings) {
    const auto angles = [](double a, double b, double c) {
        return fmt::format("({}, {}, {})", fixed(a, 6), fixed(b, 6), fixed(c, 6));
    };
    const auto axis = [&](std::string_view key, std::string_view title, double start, double end,
                          std::int64_t bins) {
        return line(fmt::format("({0}Start, {0}Center, {0}End)", key),
                    angles(start, (start + end) / 2, end)) +
               line(fmt::format("{} Bin size", title), fixed((end - start) / static_cast<double>(bins), 6));
    };
    return line("(phi, theta, psi)", angles(settings.phi, settings.theta, settings.psi)) +
           axis("lambda", "Lambda", settings.lambda_start, settings.lambda_end, settings.lambda_bins) +
           axis("beta", "Beta", settings.beta_start, settings.beta_end, settings.beta_bins) +
           line("nbodyLikelihoodMethod", name_of(settings.method));
}

std::string describe(const WorkunitField& field) {
    if (!field.potential) return line("potential", field.function ? "a Lua function" : "none");
    const Spherical& bulge = field.potential->spherical;
    std::string text =
        part("spherical", "Spherical", name_of(bulge.kind), {{"mass", bulge.mass}, {"scale", bulge.scale}}) +
        describe_disk("disk", field.potential->disk) + describe_disk("disk2", field.potential->disk2) +
        describe_halo(field.potential->halo);
    if (field.lmc) {
        text += line("LMC starting position", triple(field.lmc->position));
        text += line("LMC starting velocity", triple(field.lmc->velocity));
    }
    return text;
}

std::string describe(const Context& context) {
    std::string text;
    const auto add = [&](std::string_view key, const auto& value) { text += line(key, value); };
    const auto add_clipping = [&](std::string_view key, Clipping clipping) {
        text +=
            fmt::format("({0}Sigma, {0}Correct) = ({1}, {2})\n", key, clipping.sigma, clipping.correction);
    };
    add("level", fmt::format("1.{}", context.level));
    add("timeEvolve", context.time_evolve);
    add("timestep", context.timestep);
    add("steps", context.steps);
    add("eps2", list_or_number(context.softening.eps2));
    if (!context.softening.types.empty()) add("eps2_index", list_or_number(context.softening.types));
    add("criterion", name_of(context.criterion));
    add("theta", context.theta);
    add("useQuad", context.use_quadrupole);
    add("sunGCDist", context.sun_distance);
    add("(sunVelx, sunVely, sunVelz)", triple(context.sun_velocity));
    if (!context.left_handed) add("leftHanded", false);
    add("LMC", context.lmc);
    if (context.lmc) {
        add("(LMCmass, LMCscale, coulomb_log)",
            triple({context.lmc_mass, context.lmc_scale, context.coulomb_log}));
        add("LMCfunction",
            fmt::format("{} ({})", static_cast<int>(context.lmc_profile), name_of(context.lmc_profile)));
        if (context.lmc_profile == LmcProfile::cut_off) add("LMCscale2", context.lmc_cutoff);
        add("LMCDynaFric", context.lmc_friction);
    }
    add("calibrationRuns", context.calibration_runs);
    add("useBestLike", context.use_best_likelihood);
    add("BestLikeStart", context.best_likelihood_start);

    std::string terms;
    for (const Term term : terms_of(context))
        terms += fmt::format("{}{}", terms.empty() ? "" : ", ", info(term).tag);
    add("likelihood terms", terms);
    add_clipping("Beta", context.beta_clipping);
    add_clipping("Vel", context.velocity_clipping);
    add_clipping("Dist", context.distance_clipping);
    add_clipping("PM", context.proper_motion_clipping);
    if (context.use_momentum) add_clipping("Momentum", context.momentum_clipping);
    add("IterMax", context.clipping_passes);
    add("SimpleOutput", context.simple_output);
    if (context.stream_coordinate_output) add("OutputLB", true);
    add("InitialOutput", context.initial_output);
    add("MultiOutput", context.multi_output);
    if (context.multi_output) add("OutputFreq", context.output_frequency);
    return text;
}

std::string histogram_comments(const Dynamics& dynamics, const Observation& observation,
                               const HistogramSettings& settings, const Provenance& provenance,
                               const HistogramOrigin& origin) {
    // Users' scripts look for these keys, which are MilkyWay@home's.
    std::string text = fmt::format("Starstream, arithmetic version {}\n\n", arithmetic_version);
    const auto add = [&](std::string_view key, double value) { text += line(key, fixed(value, 6)); };
    text += describe(settings) + '\n' + line("Nbody", origin.bodies);
    add("Evolve backward time", provenance.time_back);
    add("Evolve forward time", origin.time);
    add("Best Likelihood", origin.tracked_score);
    add("Timestep", dynamics.timestep);
    add("Sun GC Dist", observation.sun_distance);
    text += line("Criterion", name_of(dynamics.criterion));
    add("Theta", dynamics.theta);
    text += line("Quadrupole Moments", !sums_directly(dynamics, origin.bodies));
    add("Eps", std::sqrt(dynamics.softening.eps2.front()));
    add("Bar Time Error", origin.bar_time_error);
    text += line("Bar Angle Error", fixed(origin.bar_angle_error, 6) + " rad");
    return as_comments(text + '\n' + provenance.field + '\n');
}

}  // namespace starstream::nbody
