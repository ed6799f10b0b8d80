#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <string>

#include "nbody/scoring/shape_names.hpp"
#include "nbody/workunit/bindings.hpp"
#include "nbody/workunit/spellings.hpp"

namespace starstream::nbody::binding {
namespace {

using Settings = HistogramSettings;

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

/// `L` and `LErr` replace the data's together. Workunits give an `L` of zeros to mean "not set".
void read_momentum(const lua::Keys& keys, Settings& settings) {
    constexpr double negligible = 1e-5;  // kpc^2/Gyr
    const Vec3 momentum = optional_triple(keys, "L").value_or(Vec3{});
    const std::optional<Vec3> error = optional_triple(keys, "LErr");
    if (std::max({std::abs(momentum.x), std::abs(momentum.y), std::abs(momentum.z)}) <= negligible) return;
    settings.momentum = momentum;
    settings.momentum_error = error;
}

/// The first `nRange` numbers of `EMDRange`, by default all.
std::vector<double> range_limits(const lua::Keys& keys) {
    std::vector<double> limits = number_list(keys, "EMDRange");
    if (!keys.has("nRange")) return limits;
    const double count = keys.number("nRange");
    if (!(count >= 0 && count <= static_cast<double>(limits.size())) || count != 2 * std::floor(count / 2))
        throw ScriptError(fmt::format("{} must be an even count of the numbers in 'EMDRange', which has {}",
                                      keys.label("nRange"), limits.size()));
    limits.resize(static_cast<std::size_t>(count));
    return limits;
}

void refuse_dropped_keys(lua_State* state) {
    if (!lua_istable(state, 1)) return;
    std::string found;
    for (const char* key : {"startRaw", "endRaw", "binSize", "center"}) {
        lua_pushstring(state, key);
        lua_rawget(state, 1);
        if (!lua_isnil(state, -1)) found += fmt::format("{}'{}'", found.empty() ? "" : ", ", key);
        lua_pop(state, 1);
    }
    if (found.empty()) return;
    throw ScriptError(
        fmt::format("HistogramParams.create: 1.40 was the last release to take {}; give lambdaStart, "
                    "lambdaEnd, lambdaBins, betaStart, betaEnd and betaBins instead",
                    found));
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
        refuse_dropped_keys(state);
        const auto keys = lua::Keys::named(state, "HistogramParams.create", names);
        assign(keys, members(), &settings, required);
        read_momentum(keys, settings);
        settings.emd_ranges = range_limits(keys);
    }
    return push(state, settings);
}

}  // namespace

ShapeMethod read_shape_method(lua_State* state) {
    lua_getglobal(state, "nbodyLikelihoodMethod");
    return lua_isnil(state, -1) ? ShapeMethod::emd
                                : spelled_value(state, shape_names, "nbodyLikelihoodMethod");
}

void open_histogram(lua_State* state) {
    define_class<Settings>(state, members(), {{"create", &create}, equality<Settings>()});
}

}  // namespace starstream::nbody::binding
