#include "nbody/initial_conditions/dwarf.hpp"

#include "nbody/key_checks.hpp"

namespace starstream::nbody {

const char* name_of(DwarfKind kind) {
    // clang-format off
    switch (kind) {
        case DwarfKind::plummer: return "plummer";
        case DwarfKind::general_hernquist: return "general_hernquist";
        case DwarfKind::nfw: return "nfw";
        case DwarfKind::cored: return "cored";
        case DwarfKind::einasto: return "einasto";
        case DwarfKind::king: return "king";
    }
    // clang-format on
    return nullptr;
}

void validate(const Dwarf& dwarf, std::string_view name, const DwarfKeys& keys) {
    const KeyChecks check{name};
    check.not_negative("mass", dwarf.mass);
    check.positive(keys.scale_length, dwarf.scale_length);
    check.not_negative(keys.rcut, dwarf.rcut);
    // Beyond these limits the profiles are too steep, or span too many decades, for the tables.
    if (dwarf.kind == DwarfKind::einasto)
        check.require(dwarf.n >= 0.1 && dwarf.n <= 20, "n", "from 0.1 to 20", dwarf.n);
    if (dwarf.kind == DwarfKind::king)
        check.require(dwarf.w0 >= 1e-6 && dwarf.w0 <= 30, keys.w0, "from 1e-6 to 30", dwarf.w0);
    if (dwarf.kind != DwarfKind::cored) return;
    check.positive(keys.r1, dwarf.r1);
    check.positive(keys.rc, dwarf.rc);
    check.require(dwarf.rcut == 0 || dwarf.rcut >= dwarf.r1, keys.rcut,
                  fmt::format("0 or at least '{}'", keys.r1), dwarf.rcut);
}

}  // namespace starstream::nbody
