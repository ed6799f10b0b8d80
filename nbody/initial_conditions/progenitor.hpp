// A stream's progenitor as Python describes one: its bodies, and the step and softening that suit them.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "nbody/body.hpp"
#include "nbody/initial_conditions/dwarf.hpp"

namespace starstream::nbody {

/// Stars, a dark halo, or both. A component without bodies is absent, and the other has mass. Profiles have
/// their meaning at the newest level, but an NFW or cored one without `rcut` is tapered from r200.
struct Progenitor {
    Dwarf stars;
    Dwarf halo;
    std::size_t star_count = 0;
    std::size_t dark_count = 0;
};

/// What resolves a system's own gravity.
struct Resolution {
    double timestep = 0;           ///< Gyr
    std::array<double, 3> eps2{};  ///< {stars, cross, dark}, kpc^2
};

/// The step is 0.01 / sqrt(G rho), where rho is the mean density of the ball that holds the innermost
/// hundredth of a component. The softening is that of `calculateEps2Dwarf`, but at most that ball's radius.
[[nodiscard]] Resolution resolution_of(const Progenitor& progenitor);

/// By the same rules, for the Plummer sphere that has the mass of `bodies` and the density of their densest
/// hundredth. Empty if no body pulls another from a distance.
[[nodiscard]] std::optional<Resolution> resolution_of(std::span<const Body> bodies);

/// Which bodies are drawn. The progenitors of one model differ in `index`.
struct DrawKey {
    std::uint32_t seed = 0;
    std::uint32_t draw = 0;
    std::size_t index = 0;
};

/// The stars and then the dark bodies, at rest about the origin, in equilibrium under the softening `eps2`.
[[nodiscard]] std::vector<Body> draw_bodies(const Progenitor& progenitor, const std::array<double, 3>& eps2,
                                            const DrawKey& key);

}  // namespace starstream::nbody
