#include "nbody/potentials/lmc_model.hpp"

#include <algorithm>
#include <numbers>

#include "common/maths.hpp"
#include "nbody/key_checks.hpp"

namespace starstream::nbody {
namespace {

/// The modified Bessel function K_order(u): the integral of exp(-u cosh t) cosh(order t) over t > 0.
double bessel_k(int order, double u) {
    constexpr double underflow = 750;
    const double step = 0.125 / std::sqrt(1 + u);
    double sum = maths::exp(-u) / 2;
    for (int i = 1; u * maths::cosh(i * step) < underflow; ++i) {
        sum += maths::exp(-u * maths::cosh(i * step)) * maths::cosh(order * i * step);
    }
    return sum * step;
}

}  // namespace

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

Part lmc_part(const LmcModel& model) {
    if (model.profile == LmcProfile::cut_off)
        return {.kind = "cut Hernquist", .parameters = {model.mass, model.scale, model.cutoff}, .path = 0};
    return {.kind = model.profile == LmcProfile::plummer ? "Plummer" : "Hernquist",
            .parameters = {model.mass, model.scale},
            .path = 0};
}

double default_coulomb_log(double lmc_scale, const Halo& halo) {
    if (halo.scale_length == 0) return 0;
    const double u = std::numbers::pi * lmc_scale / halo.scale_length;
    KeyChecks{"reverseOrbit_LMC without coulomb_log"}.require(u > 1e-100, "LMCscale", "positive", lmc_scale);
    const double k1 = bessel_k(1, u);
    return u * u * (bessel_k(0, u) * bessel_k(2, u) - k1 * k1) / 2;
}

}  // namespace starstream::nbody
