// A workunit's Galaxy as Lua sees it, and as a list of parts.
#pragma once

#include <span>
#include <vector>

#include "nbody/potentials/kind.hpp"

namespace starstream::nbody {

/// A member of a Spherical, a Disk or a Halo, with its name in Lua.
template <typename Slot>
struct SlotMember {
    const char* key;
    double Slot::*value;
};

template <typename Slot>
[[nodiscard]] std::span<const SlotMember<Slot>> slot_members();
template <>
std::span<const SlotMember<Spherical>> slot_members();
template <>
std::span<const SlotMember<Disk>> slot_members();
template <>
std::span<const SlotMember<Halo>> slot_members();

template <typename Slot>
[[nodiscard]] double value_of(const Slot& slot, std::string_view key) {
    for (const auto& member : slot_members<Slot>()) {
        if (member.key == key) return slot.*member.value;
    }
    throw Error(fmt::format("a kind of potential names the member '{}', which its Lua class lacks", key));
}

/// A Lua constructor, and the entry of kinds() that has it. Both are null for `none`.
struct LuaEntry {
    const Kind* kind = nullptr;
    const LuaForm* form = nullptr;
};

[[nodiscard]] LuaEntry lua_entry(LuaKind kind);

/// The part that fills a slot, which must not be `none`.
template <typename Slot>
[[nodiscard]] Part part_in(const Slot& slot, LuaEntry entry) {
    Part part{entry.kind->name, {}};
    for (const char* key : entry.form->members.empty() ? entry.form->keys : entry.form->members)
        part.parameters.push_back(value_of(slot, key));
    return part;
}

/// In the order in which workunits sum them: disk, disk2, halo, spherical.
[[nodiscard]] std::vector<Part> parts_of(const Potential& potential);

}  // namespace starstream::nbody
