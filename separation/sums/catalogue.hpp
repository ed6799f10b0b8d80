// The stars as the sums take them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "common/thread_pool.hpp"
#include "separation/model/coordinates.hpp"
#include "separation/model/magnitude_kernel.hpp"
#include "separation/quadrature/kernel_rules.hpp"

namespace starstream::separation {

struct Catalogue {
    /// Sorted by place, so that the stars of a group need like rules, and padded to whole blocks.
    std::vector<SepStar> stars;
    std::vector<std::uint32_t> origins;  ///< each star's index in the file; the padding has none
    KernelRules kernel;

    [[nodiscard]] std::size_t count() const { return origins.size(); }
    [[nodiscard]] std::size_t blocks() const { return stars.size() / SEP_BLOCK; }
};

[[nodiscard]] Catalogue make_catalogue(std::span<const Star> stars, const StripeFrame& frame,
                                       const MagnitudeKernel& kernel, ThreadPool& threads);

}  // namespace starstream::separation
