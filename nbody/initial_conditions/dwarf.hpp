#pragma once

#include <string_view>

namespace starstream::nbody {

enum class DwarfKind { plummer, general_hernquist, nfw, cored, einasto, king };

/// What workunits call the kind.
[[nodiscard]] const char* name_of(DwarfKind kind);

/// One component of a dwarf galaxy: Lua's `Dwarf`. A member that a kind has no key for is 0.
struct Dwarf {
    DwarfKind kind = DwarfKind::plummer;
    double mass = 0;          ///< the total; for nfw and cored, a mass within r200
    double scale_length = 0;  ///< for einasto, the half-mass radius; for king, the tidal radius
    double r1 = 0;            ///< where the core meets the NFW profile
    double rc = 0;            ///< the core's radius
    double n = 0;             ///< Einasto's index
    double rcut = 0;          ///< where an exponential taper starts; 0 for none
    double w0 = 0;            ///< the depth of a King model's well, in units of sigma^2

    bool operator==(const Dwarf&) const = default;
};

/// What the user calls a Dwarf's members. The defaults are Lua's keys.
struct DwarfKeys {
    std::string_view scale_length = "scaleLength";
    std::string_view r1 = "r1";
    std::string_view rc = "rc";
    std::string_view rcut = "rcut";
    std::string_view w0 = "W0";
};

/// Throws an InputError that names the key unless each of the kind's numbers is in its range.
void validate(const Dwarf& dwarf, std::string_view name = "Dwarf", const DwarfKeys& keys = {});

}  // namespace starstream::nbody
