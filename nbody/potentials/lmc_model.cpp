#include "nbody/potentials/lmc_model.hpp"

#include <algorithm>

#include "common/maths.hpp"
#include "nbody/key_checks.hpp"

namespace starstream::nbody {

double LmcModel::coulomb_logarithm(double distance) const {
    return coulomb_is_length() ? std::max(0.0, maths::log(distance / (1.22 * coulomb_log))) : coulomb_log;
}

LmcModel lmc_model(const Context& context) {
    return {.profile = context.lmc_profile,
            .mass = context.lmc_mass,
            .scale = context.lmc_scale,
            .cutoff = context.lmc_cutoff,
            .friction = context.lmc_friction,
            .coulomb_log = context.coulomb_log,
            .level = context.level};
}

void validate(const LmcModel& model, std::string_view owner) {
    const KeyChecks check{owner};
    check.finite("LMCmass", model.mass);
    check.finite("LMCscale", model.scale);
    check.finite("LMCscale2", model.cutoff);
    check.finite("coulomb_log", model.coulomb_log);
    if (model.profile != LmcProfile::plummer) check.not_negative("LMCscale", model.scale);
    if (model.profile == LmcProfile::cut_off) check.positive("LMCscale2", model.cutoff);
    if (model.friction && model.coulomb_is_length()) {
        check.require(model.coulomb_log > 0, "coulomb_log", "a positive length from version 1.94 on",
                      model.coulomb_log);
    }
}

SsLmc lmc_constants(const LmcModel& model) {
    const double a = model.scale;
    SsLmc lmc{};
    lmc.kind = model.profile == LmcProfile::plummer ? SS_PART_PLUMMER : SS_PART_HERNQUIST;
    lmc.mass = lmc.total_mass = model.mass;
    lmc.a = a;
    lmc.a2 = a * a;
    if (model.profile != LmcProfile::cut_off) return lmc;
    const double c = model.cutoff;
    const double inside = model.mass * (c / (c + a)) * (c / (c + a));
    lmc.kind = SS_PART_CUT_HERNQUIST;
    lmc.cutoff = c;
    lmc.tail = inside * a / (c + a);
    lmc.total_mass = inside + lmc.tail * maths::exp(-2);
    return lmc;
}

}  // namespace starstream::nbody
