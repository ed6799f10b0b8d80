#include "separation/sums/catalogue.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

namespace starstream::separation {
namespace {

/// A star's cell: 16 to an octave of distance, and within those, 256 around the stripe's circle.
std::uint16_t cell_of(double distance, Vec3 direction, const SepFrame& frame) {
    const auto shell = static_cast<std::uint8_t>(std::bit_cast<std::uint64_t>(distance) >> 48);
    const double x = dot(direction, frame.node);
    const double y = dot(direction, frame.ahead);
    // It falls from 1 to -1 over half the circle, as the cosine does, but at a nearly even rate.
    const double along = x == 0 ? 0 : x / (std::abs(x) + std::abs(y));
    const auto sector = static_cast<int>(127.9 + (y < 0 ? 63.9 : -63.9) * (1 + along));
    return static_cast<std::uint16_t>(shell * 256 + sector);
}

/// The indices in the order of their cells, by a stable counting sort.
std::vector<std::uint32_t> sorted_indices(std::span<const std::uint16_t> cells) {
    std::vector<std::uint32_t> starts(1 << 16);
    for (const std::uint16_t cell : cells) ++starts[cell];
    std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), 0U);
    std::vector<std::uint32_t> indices(cells.size());
    for (std::uint32_t i = 0; i < cells.size(); ++i) indices[starts[cells[i]]++] = i;
    return indices;
}

}  // namespace

Catalogue make_catalogue(std::span<const Star> stars, const StripeFrame& frame, const MagnitudeKernel& kernel,
                         ThreadPool& threads) {
    std::vector<Vec3> directions(stars.size());
    std::vector<std::uint16_t> cells(stars.size());
    threads.for_ranges(stars.size(), SEP_BLOCK, [&](std::size_t begin, std::size_t end, int) {
        for (std::size_t i = begin; i < end; ++i) {
            directions[i] = direction(stars[i]);
            cells[i] = cell_of(stars[i].r, directions[i], frame.axes());
        }
    });

    const std::size_t padded = (stars.size() + SEP_BLOCK - 1) / SEP_BLOCK * SEP_BLOCK;
    Catalogue catalogue = {std::vector<SepStar>(padded), sorted_indices(cells), kernel_rules(kernel)};
    threads.for_ranges(padded, SEP_BLOCK, [&](std::size_t begin, std::size_t end, int) {
        // Fetching comes first, so that the scattered reads overlap.
        for (std::size_t i = begin; i < end; ++i) {
            const std::size_t origin = catalogue.origins[std::min(i, stars.size() - 1)];
            catalogue.stars[i] = {directions[origin], {stars[origin].r, 0, 0, 0}};
        }
        for (SepStar& star : std::span(catalogue.stars).subspan(begin, end - begin))
            star.blur = kernel.at(star.blur.distance);
    });
    return catalogue;
}

}  // namespace starstream::separation
