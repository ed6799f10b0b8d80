#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "cl_util/engine.hpp"
#include "separation/quadrature/refinement.hpp"
#include "separation/sums/area_grid.hpp"
#include "separation/sums/partial_sum.hpp"
#include "separation/sums/sums.hpp"

namespace starstream::separation {

/// The integral of each density over each area, by either method, a little at a time.
class Integrator {
public:
    /// `kernel` must outlive it. A refinement that spends `budget` splits gives way to the direct sum.
    Integrator(const Survey& survey, const MagnitudeKernel& kernel, Integral method,
               std::size_t budget = Refinement::default_budget);

    /// Keeps the sums, whole or partial, of each density that is as it was.
    void begin(const std::vector<SepDensity>& densities);
    /// begin(), from where sums() stood. Returns false, changing nothing, if they do not fit.
    [[nodiscard]] bool resume(const std::vector<SepDensity>& densities, const std::vector<PartialSum>& sums);

    /// Works for about `seconds`, and returns whether all sums are done. A DeviceError loses nothing.
    [[nodiscard]] bool advance(const cl_util::Engine& engine, Sums& back_end, double seconds);

    /// Density d's over area a is at [d * areas + a].
    [[nodiscard]] const std::vector<PartialSum>& sums() const { return sums_; }
    [[nodiscard]] double progress() const;

private:
    [[nodiscard]] const Grid& grid_of(std::size_t index) const { return grids_[index % grids_.size()]; }
    [[nodiscard]] const SepDensity& density_of(std::size_t index) const {
        return densities_[index / grids_.size()];
    }
    void start(std::size_t index);
    [[nodiscard]] bool refine(const cl_util::Engine& engine);
    void add_tiles(std::size_t index, Sums& back_end, double seconds);

    const MagnitudeKernel& kernel_;
    std::size_t budget_;
    std::vector<Grid> grids_;
    std::vector<Trees> trees_;  ///< none for the direct method
    std::vector<SepDensity> densities_;
    std::vector<PartialSum> sums_;
    std::vector<std::unique_ptr<Refinement>> refinements_;  ///< beside sums_; null where none is under way
};

}  // namespace starstream::separation
