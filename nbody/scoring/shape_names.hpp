#pragma once

#include <algorithm>
#include <array>

#include "nbody/scoring/histogram_settings.hpp"

namespace starstream::nbody {

struct ShapeName {
    const char* name;
    ShapeMethod value;
};

/// The values of Lua's `nbodyLikelihoodMethod`.
inline constexpr auto shape_names = std::to_array<ShapeName>({
    {"EMD", ShapeMethod::emd},
    {"Original", ShapeMethod::original},
    {"AltOriginal", ShapeMethod::alt_original},
    {"ChisqAlt", ShapeMethod::chisq_alt},
    {"Poisson", ShapeMethod::poisson},
    {"Kolmogorov", ShapeMethod::kolmogorov},
    {"KullbackLeibler", ShapeMethod::kullback_leibler},
    {"Saha", ShapeMethod::saha},
});

constexpr const char* name_of(ShapeMethod method) {
    return std::ranges::find(shape_names, method, &ShapeName::value)->name;
}

}  // namespace starstream::nbody
