// The generators of `predefinedModels`. Each checks its numbers, and throws an InputError that names the
// Lua key. Each advances `random`, and logs its own warnings.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include "common/random.hpp"
#include "common/thread_pool.hpp"
#include "nbody/body.hpp"
#include "nbody/initial_conditions/dwarf.hpp"
#include "nbody/level.hpp"
#include "nbody/softening.hpp"

namespace starstream::nbody {

/// The keys that all generators share.
struct Placement {
    std::size_t count = 0;  ///< `nbody`, at most max_bodies
    Vec3 position{};
    Vec3 velocity{};
    bool dark = false;  ///< `ignore`; a dwarf does not use it
};

/// `plummer`.
[[nodiscard]] std::vector<Body> plummer_sphere(const Placement& placement, double mass, double scale_radius,
                                               Random& random);

/// A dwarf's options. Those that workunits have as keys bring it closer to equilibrium.
struct DwarfOptions {
    bool mirrored = false;      ///< `mirrored`: bodies come in pairs (x, v), (-x, -v)
    bool taper = false;         ///< `taper`: densities fall smoothly to 0 at the sampling bound
    bool smooth_core = false;   ///< `smoothCore`: a cored profile has no kink at r1
    bool whole_mass = false;    ///< the bodies of a profile with a finite mass carry all of it
    bool king_in_halo = false;  ///< lifts the workunits' rule that a King model is alone
};

struct DwarfModel {
    Dwarf stars;                 ///< `comp1`
    Dwarf halo;                  ///< `comp2`
    std::size_t star_count = 0;  ///< `nbody_baryon`

    /// The gravity that the speeds must suit. Without it, the dwarf is sampled as the original does.
    std::optional<Softening> softening{};
    DwarfOptions options{};
    Level level = oldest_level;
    std::array<double, 2> bounds{};  ///< `samplingBounds`; 0 for the level's own
};

/// The stars, then the halo. Messages call them `keys` of `generator`. `threads` changes only the speed.
[[nodiscard]] std::vector<Body> named_dwarf(std::string_view generator,
                                            const std::array<std::string_view, 2>& keys,
                                            const Placement& placement, const DwarfModel& model,
                                            Random& random, ThreadPool* threads);

/// `mixeddwarf`: named_dwarf() with that generator's keys.
[[nodiscard]] std::vector<Body> mixed_dwarf(const Placement& placement, const DwarfModel& model,
                                            Random& random, ThreadPool* threads = nullptr);

/// `isotropic`: mixed_dwarf() for two Plummer components, with that generator's keys in the messages.
[[nodiscard]] std::vector<Body> isotropic_dwarf(const Placement& placement, const DwarfModel& model,
                                                Random& random, ThreadPool* threads = nullptr);

}  // namespace starstream::nbody
