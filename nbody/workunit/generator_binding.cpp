// `Dwarf` and `predefinedModels`.
#include <algorithm>
#include <cmath>

#include "nbody/initial_conditions/generators.hpp"
#include "nbody/workunit/bindings.hpp"
#include "nbody/workunit/families.hpp"
#include "nbody/workunit/initial_bodies.hpp"

namespace starstream::nbody::binding {
namespace {

/// What a generator's tables or searches count for, in Lua instructions, whatever the body count.
constexpr double preparation_cost = 1e6;

lua::Names with_placement(lua::Names names) {
    names.insert(names.end(), {"nbody", "position", "velocity", "prng", "ignore"});
    return names;
}

lua::Names with_dwarf_keys(lua::Names names) {
    names.insert(names.end(), {"nbody_baryon", "eps2", "mirrored", "taper", "smoothCore", "samplingBounds"});
    return with_placement(std::move(names));
}

std::size_t body_count(const lua::Keys& keys, const char* key, std::size_t most) {
    return static_cast<std::size_t>(
        lua::whole_number(keys.number(key), keys.label(key), 0, static_cast<std::int64_t>(most)));
}

Placement admit_placement(const lua::Keys& keys, Session& session) {
    const Placement placement{.count = body_count(keys, "nbody", max_bodies),
                              .position = object_key<Vec3>(keys, "position"),
                              .velocity = object_key<Vec3>(keys, "velocity"),
                              .dark = keys.boolean("ignore", false)};
    admit_bodies(keys.state(), session, placement.count);
    return placement;
}

/// The softening that a dwarf's speeds must suit: that of `eps2`, or else the run's. Empty for `eps2 = 0`.
std::optional<Softening> dwarf_softening(const lua::Keys& keys, Session& session) {
    const auto of_run = [&session] {
        if (!session.softening) session.lacked_softening = true;
        return session.softening.value_or(Softening{});
    };
    if (!keys.has("eps2")) return of_run();
    keys.push("eps2");
    if (!lua_istable(keys.state(), -1)) {
        const double eps2 = keys.number("eps2");
        return eps2 == 0 ? std::nullopt : std::optional(Softening{{eps2}});
    }
    Softening own{top_numbers(keys.state(), keys.label("eps2"), max_softening_types * max_softening_types)};
    if (own.eps2.size() == 1 || own.eps2.size() == 3) return own;
    own.types = of_run().types;
    if (!session.softening) return Softening{};
    if (own.types.empty() || own.eps2.size() != own.types.size() * own.types.size()) {
        throw ScriptError(
            keys.label("eps2") +
            " must be a number, {stars, cross, dark} or a square table for the context's 'eps2_index'");
    }
    return own;
}

DwarfModel dwarf_model(const lua::Keys& keys, Session& session, const Placement& placement, Dwarf stars,
                       Dwarf halo) {
    lua::Sandbox::charge(keys.state(), preparation_cost);
    return {.stars = stars,
            .halo = halo,
            .star_count = keys.has("nbody_baryon") ? body_count(keys, "nbody_baryon", placement.count)
                                                   : placement.count / 2,
            .softening = dwarf_softening(keys, session),
            .options = {.mirrored = keys.boolean("mirrored", false),
                        .taper = keys.boolean("taper", false),
                        .smooth_core = keys.boolean("smoothCore", false)},
            .level = current_level(keys.state()),
            .bounds = sampling_bounds(keys)};
}

std::vector<Body> plummer(lua_State* state, Session& session) {
    static const lua::Names names = with_placement({"mass", "scaleRadius"});
    const auto keys = lua::Keys::named(state, "predefinedModels.plummer", names);
    const Placement placement = admit_placement(keys, session);
    const double mass = keys.number("mass");
    const double radius = keys.number("scaleRadius");
    return plummer_sphere(placement, mass, radius, object_key<Random>(keys, "prng"));
}

std::vector<Body> nfw(lua_State* /*state*/, Session& /*session*/) {
    throw ScriptError(
        "predefinedModels.nfw builds no NFW halo in the original: use predefinedModels.mixeddwarf with "
        "Dwarf.nfw");
}

std::vector<Body> mixed(lua_State* state, Session& session) {
    static const lua::Names names = with_dwarf_keys({"comp1", "comp2"});
    const auto keys = lua::Keys::named(state, "predefinedModels.mixeddwarf", names);
    const Placement placement = admit_placement(keys, session);
    const Dwarf stars = object_key<Dwarf>(keys, "comp1");
    const DwarfModel model = dwarf_model(keys, session, placement, stars, object_key<Dwarf>(keys, "comp2"));
    return mixed_dwarf(placement, model, object_key<Random>(keys, "prng"), session.script.threads);
}

std::vector<Body> isotropic(lua_State* state, Session& session) {
    static const lua::Names names = with_dwarf_keys({"mass1", "mass2", "scaleRadius1", "scaleRadius2"});
    const auto keys = lua::Keys::named(state, "predefinedModels.isotropic", names);
    const Placement placement = admit_placement(keys, session);
    const Dwarf stars{.mass = keys.number("mass1"), .scale_length = keys.number("scaleRadius1")};
    const Dwarf halo{.mass = keys.number("mass2"), .scale_length = keys.number("scaleRadius2")};
    const DwarfModel model = dwarf_model(keys, session, placement, stars, halo);
    return isotropic_dwarf(placement, model, object_key<Random>(keys, "prng"), session.script.threads);
}

std::vector<Body> hernq(lua_State* /*state*/, Session& /*session*/) {
    throw ScriptError(
        "predefinedModels.hernq has never built a model: use predefinedModels.mixeddwarf with "
        "Dwarf.general_hernquist");
}

std::vector<Body> from_file(lua_State* state, Session& session) {
    static const lua::Names names = {"body_file"};
    const auto keys = lua::Keys::named(state, "predefinedModels.manual_bodies", names);
    const std::string name = keys.string("body_file");
    if (name.find('\0') != std::string::npos) throw ScriptError(keys.label("body_file") + " holds a NUL");
    lua::Sandbox::charge(state, 10'000);
    std::vector<Body> bodies = parse_initial_bodies(*session.script.read_input(name), name);
    admit_bodies(state, session, bodies.size());
    return bodies;
}

int push_list(lua_State* state, const std::vector<Body>& bodies) {
    lua_createtable(state, static_cast<int>(bodies.size()), 0);
    int index = 0;
    for (const Body& body : bodies) {
        lua::Sandbox::charge(state, 50);
        push(state, body);
        lua_rawseti(state, -2, ++index);
    }
    return 1;
}

void open_dwarfs(lua_State* state) {
    static const Family<Dwarf> family(
        {member<Dwarf>("mass", &Dwarf::mass), member<Dwarf>("scaleLength", &Dwarf::scale_length),
         member<Dwarf>("r1", &Dwarf::r1), member<Dwarf>("rc", &Dwarf::rc), member<Dwarf>("n", &Dwarf::n),
         member<Dwarf>("rcut", &Dwarf::rcut), member<Dwarf>("W0", &Dwarf::w0)},
        {{DwarfKind::plummer, {"mass", "scaleLength"}},
         {DwarfKind::general_hernquist, {"mass", "scaleLength"}},
         {.kind = DwarfKind::nfw, .keys = {"mass", "scaleLength"}, .optional_key = "rcut"},
         {.kind = DwarfKind::cored, .keys = {"mass", "scaleLength", "r1", "rc"}, .optional_key = "rcut"},
         {DwarfKind::einasto, {"mass", "scaleLength", "n"}},
         {DwarfKind::king, {"mass", "scaleLength", "W0"}}},
        [](Dwarf& dwarf) { validate(dwarf); });
    family.define(state, "dwarfModels");
    lua_getglobal(state, "dwarfModels");
    push(state, 3);  // the original's value, although it has more too
    lua_setfield(state, -2, "_count");
    lua_pop(state, 1);
}

}  // namespace

std::array<double, 2> sampling_bounds(const lua::Keys& keys) {
    if (!keys.has("samplingBounds")) return {};
    const std::string what = keys.label("samplingBounds");
    keys.push("samplingBounds");
    const std::vector<double> bounds = top_numbers(keys.state(), what, 2);
    lua_pop(keys.state(), 1);
    if (bounds.size() != 2 ||
        !std::ranges::all_of(bounds, [](double b) { return std::isfinite(b) && b >= 0; }))
        throw ScriptError(what + " must hold two finite numbers that are not negative");
    return {bounds[0], bounds[1]};
}

void open_generators(lua_State* state, Session& session) {
    open_dwarfs(state);
    const auto add = [&](const char* name, const char* global, auto* generate) {
        lua::set_global(state, global, [&session, generate](lua_State* caller) {
            return push_list(caller, generate(caller, session));
        });
        lua_getglobal(state, global);
        lua_setfield(state, -2, name);
    };
    lua_newtable(state);
    add("plummer", "generatePlummer", &plummer);
    add("mixeddwarf", "generatemixeddwarf", &mixed);
    add("manual_bodies", "generatemanualbodies", &from_file);
    add("isotropic", "generateIsotropic", &isotropic);
    add("nfw", "generateNFW", &nfw);
    add("hernq", "generateHernq", &hernq);
    lua_setglobal(state, "predefinedModels");
}

}  // namespace starstream::nbody::binding
