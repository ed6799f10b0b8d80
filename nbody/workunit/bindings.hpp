// The parts of the workunit interface. Each open_ function sets its globals in a fresh state.
#pragma once

#include <array>
#include <deque>
#include <optional>
#include <set>
#include <string_view>

#include "common/random.hpp"
#include "nbody/initial_conditions/dwarf.hpp"
#include "nbody/potentials/lmc_orbit.hpp"
#include "nbody/potentials/tracer.hpp"
#include "nbody/workunit/objects.hpp"
#include "nbody/workunit/workunit.hpp"

namespace starstream::nbody::binding {

/// An NBodyCtx. Until it is validated, its `steps` ignores `Nstep_control`.
struct ScriptContext : Context {
    std::set<std::string_view> given_lmc_keys;  ///< the run takes the others from the reverse orbit

    double bleed_in_range = 1;  ///< of version 1.84, and without effect

    // How the script wrote the softening.
    bool eps2_is_list = false;
    bool has_eps2_index = false;
    std::optional<double> eps2_size;
};

// clang-format off
template <> inline constexpr const char* class_name<Vec3> = "Vector";
template <> inline constexpr const char* class_name<Body> = "Body";
template <> inline constexpr const char* class_name<Random> = "DSFMT";
template <> inline constexpr const char* class_name<ScriptContext> = "NBodyCtx";
template <> inline constexpr const char* class_name<HistogramSettings> = "HistogramParams";
template <> inline constexpr const char* class_name<Spherical> = "Spherical";
template <> inline constexpr const char* class_name<Disk> = "Disk";
template <> inline constexpr const char* class_name<Halo> = "Halo";
template <> inline constexpr const char* class_name<Potential> = "Potential";
template <> inline constexpr const char* class_name<Dwarf> = "Dwarf";
// clang-format on

/// What the functions of one state share.
struct Session {
    Script script;
    std::size_t bodies_made = 0;

    std::optional<LmcOrbit> lmc_orbit{};  ///< of the last `reverseOrbit_LMC`
    std::deque<ReverseOrbit> orbits{};    ///< the latest, of any kind

    std::optional<Softening> softening{};  ///< the run's, once it is known
    bool lacked_softening = false;         ///< a dwarf was built before then
};

void open_vectors(lua_State* state);
void open_random(lua_State* state);
void open_bodies(lua_State* state, Session& session);
void open_context(lua_State* state);
void open_histogram(lua_State* state);
void open_potentials(lua_State* state);
void open_orbits(lua_State* state, Session& session);
void open_scales(lua_State* state);
void open_generators(lua_State* state, Session& session);

/// The level that the global `nbodyMinVersion` asks for now. Throws ScriptError if it is faulty.
[[nodiscard]] Level current_level(lua_State* state);

/// The context's `eps2`, `eps2_size` and `eps2_index`, and the check that they fit together.
[[nodiscard]] Members softening_members();
void validate_softening(const ScriptContext& context);

/// The context's keys for the LMC.
[[nodiscard]] Members lmc_members();

/// The profile that a value of `LMCfunction` stands for. Messages call it `what`.
[[nodiscard]] LmcProfile lmc_profile(double number, std::string_view what);

/// Gives the context each key for the LMC that it lacks from the orbit's model, and refuses one that differs.
void adopt_lmc(ScriptContext& context, const LmcModel& orbit);

/// The key `samplingBounds`, or zeros.
[[nodiscard]] std::array<double, 2> sampling_bounds(const lua::Keys& keys);

/// Refuses a table under one of `names`, which is how a development branch asks for several dwarfs.
void refuse_several_dwarfs(const lua::Keys& keys, const lua::Names& names);

/// Call this before making bodies. It refuses more than max_bodies in one state, and for each body
/// raises the sandbox's limits by enough to make it in Lua.
void admit_bodies(lua_State* state, Session& session, std::size_t count);

/// Call this before evaluating a potential. It counts the work of any table that this will build.
void admit_potential(lua_State* state, const Potential& potential);

/// The settings for a run. Throws a ScriptError that names the key at fault.
[[nodiscard]] ScriptContext validated(lua_State* state, const ScriptContext& given);

/// The global `nbodyLikelihoodMethod`.
[[nodiscard]] ShapeMethod read_shape_method(lua_State* state);

}  // namespace starstream::nbody::binding
