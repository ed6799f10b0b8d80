#pragma once

#include <string_view>

namespace starstream::nbody {

enum class DwarfKind { plummer, general_hernquist, nfw, cored, einasto };

/// One component of a dwarf galaxy: Lua's `Dwarf`. A member that a kind has no key for is 0.
struct Dwarf {
    DwarfKind kind = DwarfKind::plummer;
    double mass = 0;  ///< the total; for nfw and cored, the mass within r200
    double scale_length = 0;
    double r1 = 0;  ///< where the core meets the NFW profile
    double rc = 0;  ///< the core's radius
    double n = 0;   ///< Einasto's index

    bool operator==(const Dwarf&) const = default;
};

/// Throws an InputError that names the Lua key unless the mass is >= 0, the lengths are > 0 and all is
/// finite.
void validate(const Dwarf& dwarf, std::string_view name = "Dwarf");

}  // namespace starstream::nbody
