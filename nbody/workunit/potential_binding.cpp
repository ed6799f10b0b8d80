#include <algorithm>

#include "nbody/potentials/validation.hpp"
#include "nbody/potentials/workunit_field.hpp"
#include "nbody/potentials/workunit_parts.hpp"
#include "nbody/workunit/bindings.hpp"
#include "nbody/workunit/families.hpp"

namespace starstream::nbody::binding {
namespace {

template <class Slot>
Members members_of() {
    Members members;
    for (const auto& [key, value] : slot_members<Slot>()) members.push_back(member<Slot>(key, value));
    return members;
}

template <class Slot>
std::vector<Constructor<Slot>> constructors_of() {
    using SlotKind = decltype(Slot::kind);
    std::vector<Constructor<Slot>> constructors;
    for (const Kind& kind : kinds()) {
        for (const LuaForm& form : kind.lua) {
            if (const auto* own = std::get_if<SlotKind>(&form.kind))
                constructors.push_back(
                    {.kind = *own, .keys = form.keys, .type = form.type, .alias = form.name});
        }
    }
    constructors.push_back({SlotKind::none, {"mass"}});
    return constructors;
}

template <class Slot>
void open_slot(lua_State* state, const char* catalogue, void (*finish)(Slot&)) {
    static const Family<Slot> family(members_of<Slot>(), constructors_of<Slot>(), finish);
    family.define(state, catalogue);
}

const Members& parts() {
    static const Members all = {
        member<Potential>("spherical", &Potential::spherical), member<Potential>("disk", &Potential::disk),
        member<Potential>("disk2", &Potential::disk2), member<Potential>("halo", &Potential::halo)};
    return all;
}

int create(lua_State* state) {
    static const lua::Names names = names_of(parts());
    Potential potential;
    assign(lua::Keys::named_or_positional(state, "Potential.create", names), parts(), &potential,
           {"spherical", "disk", "halo"});  // there was no disk2 up to version 1.72
    return push(state, potential);
}

int acceleration_at(lua_State* state) {
    const auto& potential = self<Potential>(state);
    admit_potential(state, potential);
    return push(state, acceleration(potential, object_at<Vec3>(state, 2, "acceleration: the position")));
}

}  // namespace

void admit_potential(lua_State* state, const Potential& potential) {
    lua::Sandbox::charge(state, std::ranges::any_of(parts_of(potential), needs_new_table) ? 5e6 : 100);
}

void open_potentials(lua_State* state) {
    open_slot<Spherical>(state, "sphericalModels", [](Spherical& spherical) { validate(spherical); });
    open_slot<Disk>(state, "diskModels", [](Disk&) {});  // what is valid depends on its place in a Potential
    open_slot<Halo>(state, "haloModels", [](Halo& halo) { halo = nbody::validated(halo); });
    define_class<Potential>(state, parts(),
                            {{"create", &create}, {"acceleration", &acceleration_at}, equality<Potential>()});
}

}  // namespace starstream::nbody::binding
