// The Large Magellanic Cloud as a workunit describes it.
#pragma once

#include <string_view>

#include "nbody/context.hpp"
#include "nbody/potentials/part.hpp"
#include "nbody/potentials/potential.hpp"

namespace starstream::nbody {

struct LmcModel {
    LmcProfile profile = LmcProfile::plummer;
    double mass = 0;
    double scale = 0;
    double cutoff = 0;  ///< kpc
    bool friction = false;
    double coulomb_log = 0;  ///< ln(Lambda) itself, or a length in kpc
    Level level = oldest_level;

    [[nodiscard]] bool coulomb_is_length() const { return level >= 94; }

    /// ln(Lambda) at this distance from the Galactic centre.
    [[nodiscard]] double coulomb_logarithm(double distance) const;
};

[[nodiscard]] LmcModel lmc_model(const Context& context);

/// Throws an InputError that names `owner` and the Lua key.
void validate(const LmcModel& model, std::string_view owner);

/// It is carried by path 0.
[[nodiscard]] Part lmc_part(const LmcModel& model);

/// The Coulomb logarithm of a workunit of version 1.80, which gives none.
[[nodiscard]] double default_coulomb_log(double lmc_scale, const Halo& halo);

}  // namespace starstream::nbody
