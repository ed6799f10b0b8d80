// The histogram of observed stars. docs/catalogues.md has the method.
#pragma once

#include <vector>

#include "nbody/observation.hpp"
#include "nbody/scoring/histogram.hpp"
#include "nbody/scoring/histogram_settings.hpp"
#include "nbody/scoring/sky_formulas.hpp"

namespace starstream::nbody {

/// A value is NaN where the catalogue has none, and an error is 0 for an exact one.
struct CatalogueStar {
    SkyPosition equatorial;
    Measurement distance;           ///< kpc
    Measurement proper_motion_ra;   ///< mas/yr, with cos(dec)
    Measurement proper_motion_dec;  ///< mas/yr
    Measurement radial_velocity;    ///< kpc/Gyr, heliocentric
    double weight;
};

struct Catalogue {
    std::vector<CatalogueStar> stars;
    double star_mass = 0;                 ///< the stream's mass that a star of weight 1 stands for
    std::vector<Measurement> background;  ///< the field's weight in each bin, if it has any
};

/// The settings must have a track's degree. Throws InputError if no star of the stream is on the grid.
[[nodiscard]] Histogram make_histogram(const Catalogue& catalogue, const Observation& observation,
                                       const HistogramSettings& settings);

}  // namespace starstream::nbody
