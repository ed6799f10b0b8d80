// An area's integral as a product of three discrete measures, none of which depends on the model.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "separation/model/grid.h"
#include "separation/model/magnitude_kernel.hpp"
#include "separation/model/model.hpp"

namespace starstream::separation {

/// The atoms of one axis. Any of negative weight come last, and each sign's are in order of position.
template <typename Node>
struct Measure {
    std::vector<Node> nodes;
    std::vector<double> positions;       ///< radians, or the logarithm of the distance
    std::vector<std::uint32_t> origins;  ///< the step; for a shell, step * convolve + kernel point
};

struct Grid {
    SepFrame frame;
    std::shared_ptr<const Measure<SepShell>> shells;  ///< areas with the same radial steps share them
    Measure<SepAngle> mu;
    Measure<SepAngle> nu;
    std::vector<double> magnitudes;  ///< of each radial step's middle

    [[nodiscard]] SepGridSize size() const;

    /// The magnitude at which the quadratic term is taken for shell `index`.
    [[nodiscard]] double magnitude_of(std::size_t index, const MagnitudeKernel& kernel) const;
};

/// One for each area of a valid survey.
[[nodiscard]] std::vector<Grid> make_grids(const Survey& survey, const MagnitudeKernel& kernel);

/// The quadratic term's integral, which needs no direction.
[[nodiscard]] double quadratic_integral(const Grid& grid, const MagnitudeKernel& kernel,
                                        const SepDensity& density);

}  // namespace starstream::separation
