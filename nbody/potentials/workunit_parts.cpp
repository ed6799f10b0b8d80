#include "nbody/potentials/workunit_parts.hpp"

#include <array>

namespace starstream::nbody {
namespace {

template <typename Enum>
const char* lua_name(Enum kind) {
    const LuaForm* form = lua_entry(kind).form;
    if (form != nullptr) return form->name;
    return kind == Enum::none ? "none" : nullptr;
}

}  // namespace

template <>
std::span<const SlotMember<Spherical>> slot_members() {
    static constexpr auto all =
        std::to_array<SlotMember<Spherical>>({{"mass", &Spherical::mass}, {"scale", &Spherical::scale}});
    return all;
}

template <>
std::span<const SlotMember<Disk>> slot_members() {
    static constexpr auto all = std::to_array<SlotMember<Disk>>({{"mass", &Disk::mass},
                                                                 {"scaleLength", &Disk::scale_length},
                                                                 {"scaleHeight", &Disk::scale_height},
                                                                 {"patternSpeed", &Disk::pattern_speed},
                                                                 {"startAngle", &Disk::start_angle}});
    return all;
}

template <>
std::span<const SlotMember<Halo>> slot_members() {
    static constexpr auto all = std::to_array<SlotMember<Halo>>({{"vhalo", &Halo::vhalo},
                                                                 {"scaleLength", &Halo::scale_length},
                                                                 {"flattenX", &Halo::flatten_x},
                                                                 {"flattenY", &Halo::flatten_y},
                                                                 {"flattenZ", &Halo::flatten_z},
                                                                 {"triaxAngle", &Halo::triax_angle},
                                                                 {"c1", &Halo::c1},
                                                                 {"c2", &Halo::c2},
                                                                 {"c3", &Halo::c3},
                                                                 {"mass", &Halo::mass},
                                                                 {"gamma", &Halo::gamma},
                                                                 {"lambda", &Halo::lambda},
                                                                 {"rho0", &Halo::rho0}});
    return all;
}

LuaEntry lua_entry(LuaKind kind) {
    for (const Kind& entry : kinds()) {
        for (const LuaForm& form : entry.lua) {
            if (form.kind == kind) return {&entry, &form};
        }
    }
    return {};
}

const char* name_of(SphericalKind kind) { return lua_name(kind); }
const char* name_of(DiskKind kind) { return lua_name(kind); }
const char* name_of(HaloKind kind) { return lua_name(kind); }

std::vector<Part> parts_of(const Potential& potential) {
    std::vector<Part> parts;
    parts.reserve(4);
    const auto add = [&](const auto& slot) {
        if (slot.kind != decltype(slot.kind)::none) parts.push_back(part_in(slot, lua_entry(slot.kind)));
    };
    const Disk& bar = potential.disk2;
    for (const Disk* disk : {&potential.disk, &potential.disk2}) {
        add(*disk);
        if (disk->kind == DiskKind::orbiting_bar && bar.kind == DiskKind::orbiting_bar)
            parts.back().spin = Spin{bar.start_angle, bar.pattern_speed};
    }
    add(potential.halo);
    add(potential.spherical);
    return parts;
}

}  // namespace starstream::nbody
