// The components that the tests of dwarfs share.
#pragma once

#include <array>

#include "nbody/initial_conditions/generators.hpp"

namespace starstream::nbody {

inline constexpr Dwarf stars = {DwarfKind::plummer, 12, 0.2};
inline constexpr std::array<Dwarf, 4> halos = {{{DwarfKind::plummer, 48, 0.8},
                                                {DwarfKind::nfw, 48, 0.8},
                                                {DwarfKind::general_hernquist, 48, 0.8},
                                                {DwarfKind::cored, 48, 0.8, 0.7, 0.6}}};
inline constexpr double production_eps2 = 0.066 * 0.066;
inline constexpr DwarfOptions all_options = {.mirrored = true, .taper = true, .smooth_core = true};
inline constexpr Dwarf tapered_nfw = {.kind = DwarfKind::nfw, .mass = 48, .scale_length = 0.8, .rcut = 4.5};
inline constexpr Dwarf tapered_core = {DwarfKind::cored, 48, 0.8, 0.7, 0.6, 0, 4.5};
inline constexpr Dwarf einasto = {.kind = DwarfKind::einasto, .mass = 48, .scale_length = 1, .n = 4};

}  // namespace starstream::nbody
