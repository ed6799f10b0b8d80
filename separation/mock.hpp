// Mock catalogues: stars drawn from a model, as the survey would see them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "separation/model/model.hpp"
#include "separation/model/stars.hpp"

namespace starstream::separation {

struct Mock {
    std::vector<Star> stars;
    std::vector<int> components;  ///< each star's: 0 is the background, and k is the kth stream
};

/// Draws `count` stars from the distribution that the likelihood assumes, within the first area and
/// outside the cuts. The survey's step counts play no part. A seed gives the same stars on every host.
/// Throws InputError for a refused model, a halo that rises outward, or a component that is drawn
/// but has next to no stars there.
[[nodiscard]] Mock draw_mock(const Survey& survey, const Model& model, const Options& options,
                             std::size_t count, std::uint32_t seed);

}  // namespace starstream::separation
