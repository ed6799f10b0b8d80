#include <fmt/core.h>

#include <array>

#include "nbody/workunit/bindings.hpp"
#include "nbody/workunit/spellings.hpp"

namespace starstream::nbody::binding {
namespace {

using Settings = HistogramSettings;

constexpr auto methods = std::to_array<Spelling<ShapeMethod>>({
    {"EMD", ShapeMethod::emd},
    {"Original", ShapeMethod::original},
    {"AltOriginal", ShapeMethod::alt_original},
    {"ChisqAlt", ShapeMethod::chisq_alt},
    {"Poisson", ShapeMethod::poisson},
    {"Kolmogorov", ShapeMethod::kolmogorov},
    {"KullbackLeibler", ShapeMethod::kullback_leibler},
    {"Saha", ShapeMethod::saha},
});

const Members& members() {
    static const Members all = {
        member<Settings>("phi", &Settings::phi),
        member<Settings>("theta", &Settings::theta),
        member<Settings>("psi", &Settings::psi),
        member<Settings>("lambdaStart", &Settings::lambda_start),
        member<Settings>("lambdaEnd", &Settings::lambda_end),
        member<Settings>("lambdaBins", &Settings::lambda_bins),
        member<Settings>("betaStart", &Settings::beta_start),
        member<Settings>("betaEnd", &Settings::beta_end),
        member<Settings>("betaBins", &Settings::beta_bins),
    };
    return all;
}

std::vector<double> number_list(const lua::Keys& keys, const char* key) {
    if (!keys.has(key)) return {};
    keys.push(key);
    return top_numbers(keys.state(), keys.label(key), 1000);
}

std::optional<Vec3> optional_triple(const lua::Keys& keys, const char* key) {
    if (!keys.has(key)) return std::nullopt;
    const std::vector<double> list = number_list(keys, key);
    if (list.size() != 3 || !is_finite({list[0], list[1], list[2]}))
        throw ScriptError(keys.label(key) + " must be a list of three finite numbers");
    return Vec3{list[0], list[1], list[2]};
}

/// The keys that override the data histogram's header. Workunits give zeros to mean "not set".
void read_overrides(const lua::Keys& keys, Settings& settings) {
    settings.momentum = optional_triple(keys, "L");
    settings.momentum_error = optional_triple(keys, "LErr");
    if (settings.momentum_error == Vec3{}) settings.momentum_error.reset();
    if (settings.momentum == Vec3{} && !settings.momentum_error) settings.momentum.reset();

    settings.emd_ranges = number_list(keys, "EMDRange");
    const auto given = static_cast<double>(settings.emd_ranges.size());
    const double announced = keys.number("nRange", given);
    if (announced == 0) {
        settings.emd_ranges.clear();
    } else if (announced != given && 2 * announced != given) {
        throw ScriptError(keys.label("nRange") + " must count the numbers, or the pairs, in 'EMDRange'");
    }
}

int create(lua_State* state) {
    static const lua::Names required = names_of(members());
    static const lua::Names names = [] {
        lua::Names all = required;
        all.insert(all.end(), {"L", "LErr", "nRange", "EMDRange"});
        return all;
    }();
    Settings settings;
    if (lua_gettop(state) != 0) {
        const auto keys = lua::Keys::named(state, "HistogramParams.create", names);
        assign(keys, members(), &settings, required);
        read_overrides(keys, settings);
    }
    return push(state, settings);
}

}  // namespace

ShapeMethod read_shape_method(lua_State* state) {
    lua_getglobal(state, "nbodyLikelihoodMethod");
    return lua_isnil(state, -1) ? ShapeMethod::emd : spelled_value(state, methods, "nbodyLikelihoodMethod");
}

void open_histogram(lua_State* state) {
    define_class<Settings>(state, members(), {{"create", &create}, equality<Settings>()});
}

}  // namespace starstream::nbody::binding
