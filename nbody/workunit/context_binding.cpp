#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>

#include "common/error_context.hpp"
#include "nbody/names.hpp"
#include "nbody/simulation/model.hpp"
#include "nbody/workunit/bindings.hpp"
#include "nbody/workunit/spellings.hpp"

namespace starstream::nbody::binding {
namespace {

constexpr Spelling<Criterion> spelled(Criterion criterion) { return {name_of(criterion), criterion}; }

constexpr auto criteria = std::to_array<Spelling<Criterion>>({spelled(Criterion::exact),
                                                              spelled(Criterion::tree_code),
                                                              spelled(Criterion::sw93),
                                                              spelled(Criterion::bh86),
                                                              {"NewCriterion", Criterion::tree_code}});

template <class... Path>
Member key(const char* name, Path... path) {
    return member<ScriptContext>(name, path...);
}

Member criterion_member() {
    return {"criterion",
            [](lua_State* state, void* object) {
                lua_pushstring(state, name_of(within<ScriptContext>(object)->criterion));
            },
            [](lua_State* state, void* object, std::string_view what) {
                within<ScriptContext>(object)->criterion = spelled_value(state, criteria, what);
            }};
}

Member continuous_bins_member() {
    return {
        "useContBins", [](lua_State* state, void* /*object*/) { push(state, false); },
        [](lua_State* state, void* /*object*/, std::string_view what) {
            if (top<bool>(state, what))
                throw ScriptError(fmt::format(
                    "{} must be false: 1.84 was the last version to spread a star over several bins", what));
        }};
}

Members plain_members() {
    return {
        key("timeEvolve", &Context::time_evolve),
        key("timeBack", &Context::time_back),
        key("timestep", &Context::timestep),
        key("Nstep_control", &Context::step_control),
        key("Ntsteps", &Context::controlled_steps),
        criterion_member(),
        key("theta", &Context::theta),
        key("useQuad", &Context::use_quadrupole),
        key("treeRSize", &Context::tree_root_size),
        key("allowIncest", &Context::allow_incest),
        key("quietErrors", &Context::quiet_errors),
        key("sunGCDist", &Context::sun_distance),
        key("sunVelx", &Context::sun_velocity, &Vec3::x),
        key("sunVely", &Context::sun_velocity, &Vec3::y),
        key("sunVelz", &Context::sun_velocity, &Vec3::z),
        key("calibrationRuns", &Context::calibration_runs),
        key("useBestLike", &Context::use_best_likelihood),
        key("BestLikeStart", &Context::best_likelihood_start),
        key("useBetaDisp", &Context::use_beta_dispersion),
        key("useVelDisp", &Context::use_velocity_dispersion),
        key("useBetaComp", &Context::use_beta_mean),
        key("useVlos", &Context::use_velocity_mean),
        key("useDist", &Context::use_distance),
        key("usePropMot", &Context::use_proper_motion),
        key("useMomentum", &Context::use_momentum),
        key("BetaSigma", &Context::beta_clipping, &Clipping::sigma),
        key("BetaCorrect", &Context::beta_clipping, &Clipping::correction),
        key("VelSigma", &Context::velocity_clipping, &Clipping::sigma),
        key("VelCorrect", &Context::velocity_clipping, &Clipping::correction),
        key("DistSigma", &Context::distance_clipping, &Clipping::sigma),
        key("DistCorrect", &Context::distance_clipping, &Clipping::correction),
        key("PMSigma", &Context::proper_motion_clipping, &Clipping::sigma),
        key("PMCorrect", &Context::proper_motion_clipping, &Clipping::correction),
        key("MomentumSigma", &Context::momentum_clipping, &Clipping::sigma),
        key("MomentumCorrect", &Context::momentum_clipping, &Clipping::correction),
        key("IterMax", &Context::clipping_passes),
        key("SimpleOutput", &Context::simple_output),
        key("MultiOutput", &Context::multi_output),
        key("OutputFreq", &Context::output_frequency),
        key("InitialOutput", &Context::initial_output),
        key("OutputLB", &Context::stream_coordinate_output),
        key("leftHanded", &Context::left_handed),
        continuous_bins_member(),
        key("bleedInRange", &ScriptContext::bleed_in_range),
    };
}

const Members& members() {
    static const Members all = [] {
        Members keys = softening_members();
        std::ranges::copy(plain_members(), std::back_inserter(keys));
        std::ranges::copy(lmc_members(), std::back_inserter(keys));
        return keys;
    }();
    return all;
}

/// The members, and the orbit's keys, which only `create` takes.
const Members& create_keys() {
    static const Members all = [] {
        Members keys = members();
        keys.insert(keys.end(), {key("b", &Context::orbit_b), key("r", &Context::orbit_r),
                                 key("vx", &Context::orbit_velocity, &Vec3::x),
                                 key("vy", &Context::orbit_velocity, &Vec3::y),
                                 key("vz", &Context::orbit_velocity, &Vec3::z)});
        return keys;
    }();
    return all;
}

void drop_tree_settings_if_exact(Context& context) {
    if (context.criterion != Criterion::exact) return;
    context.theta = 0;
    context.use_quadrupole = false;
}

/// Fits a whole number of steps into the run. Times that allow none are left for validated() to refuse.
void count_steps(Context& context) {
    const double steps = std::ceil(context.time_evolve / context.timestep);
    if (steps > max_steps) {
        throw ScriptError(
            fmt::format("NBodyCtx.create: 'timeEvolve' / 'timestep' is {:g}, over the limit of {} steps",
                        steps, max_steps));
    }
    if (!(steps >= 1)) return;
    context.steps = static_cast<std::int64_t>(steps);
    context.timestep = context.time_evolve / steps;
}

int create(lua_State* state) {
    static const lua::Names names = [] {
        lua::Names all = names_of(create_keys());
        all.push_back("samplingBounds");
        return all;
    }();
    const auto keys = lua::Keys::named(state, "NBodyCtx.create", names);
    refuse_several_dwarfs(keys, {"b", "r", "vx", "vy", "vz"});
    static_cast<void>(sampling_bounds(keys));  // only mixeddwarf's have an effect
    ScriptContext context;
    assign(keys, create_keys(), &context, {"timeEvolve", "timestep", "eps2"});
    if (context.criterion != Criterion::exact && keys.number("theta") < 0)
        throw ScriptError(keys.label("theta") + " must not be negative");
    drop_tree_settings_if_exact(context);
    count_steps(context);
    return push(state, context);
}

// Accepted for the sake of old workunits: the run's potential is always makePotential's.
int add_potential(lua_State* state) {
    static_cast<void>(self<ScriptContext>(state));
    static_cast<void>(object_at<Potential>(state, 2, "addPotential's argument"));
    return 0;
}

void require(bool condition, std::string_view name, std::string_view rule) {
    if (!condition) throw ScriptError(fmt::format("makeContext: '{}' must be {}", name, rule));
}

void require_finite_numbers(lua_State* state, ScriptContext context) {
    for (const Member& key : create_keys()) {
        key.get(state, &context);
        require(std::isfinite(lua_tonumber(state, -1)), key.name, "finite");
        lua_pop(state, 1);
    }
}

}  // namespace

ScriptContext validated(lua_State* state, const ScriptContext& given) {
    ScriptContext context = given;
    context.level = current_level(state);
    drop_tree_settings_if_exact(context);
    require_finite_numbers(state, context);
    validate_softening(context);
    with_context("makeContext", [&] {
        validate(static_cast<const Dynamics&>(context));
        validate(static_cast<const Observation&>(context));
        validate(static_cast<const OutputSettings&>(context));
    });
    require(context.steps > 0, "timestep", "above 2^-52");
    require(context.tree_root_size > 0, "treeRSize", "above 0");
    if (context.step_control)
        context.steps = lua::whole_number(context.controlled_steps, "makeContext: 'Ntsteps'", 0, max_steps);
    return context;
}

void open_context(lua_State* state) {
    define_class<ScriptContext>(
        state, members(), {{"create", &create}, {"addPotential", &add_potential}, equality<ScriptContext>()});
}

}  // namespace starstream::nbody::binding
