// The sums that run on every back end, with the same bits.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "cl_util/engine.hpp"
#include "separation/sums/area_grid.hpp"
#include "separation/sums/catalogue.hpp"
#include "separation/sums/lanes.hpp"

namespace starstream::separation {

/// It holds a table with a row for each density and a column for each star, the padding included.
/// A GPU's calls throw DeviceError, after which the object is good only for destruction.
class Sums {
public:
    virtual ~Sums() = default;

    /// Convolves densities with each star's kernel. A GPU is still at work on return.
    virtual void fill_rows(std::span<const Row> rows) = 0;

    /// Returns once the device is idle.
    virtual void wait() = 0;

    /// For each block of stars, its sum of log10 likelihoods for each component alone and then for all.
    [[nodiscard]] virtual std::vector<double> block_likelihoods(const SepMixture& mixture) = 0;

    [[nodiscard]] virtual std::vector<double> table() = 0;

    /// The sums of the tiles from `first` on: as many as take about `seconds`, and at least one. The grid
    /// must outlive this object.
    [[nodiscard]] virtual std::vector<double> tile_sums(const Grid& grid, const SepDensity& density,
                                                        std::uint64_t first, double seconds) = 0;
};

/// The catalogue must outlive them.
[[nodiscard]] std::unique_ptr<Sums> make_cpu_sums(const cl_util::Engine& engine, const Catalogue& catalogue,
                                                  std::size_t rows);
[[nodiscard]] std::unique_ptr<Sums> make_gpu_sums(const cl_util::Engine& engine, const Catalogue& catalogue,
                                                  std::size_t rows);

/// Spans as the vectorised loops take them.
[[nodiscard]] inline GridView view_of(const SepFrame& frame, std::span<const SepShell> shells,
                                      std::span<const SepAngle> mu, std::span<const SepAngle> nu) {
    return {
        frame,
        shells.data(),
        mu.data(),
        nu.data(),
        {static_cast<ss_u32>(shells.size()), static_cast<ss_u32>(mu.size()), static_cast<ss_u32>(nu.size())}};
}

}  // namespace starstream::separation
