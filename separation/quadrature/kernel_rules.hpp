// The Gauss rules that stand in for the magnitude kernel's points in the stars' sums.
#pragma once

#include <vector>

#include "separation/model/magnitude_kernel.hpp"
#include "separation/sums/star_rules.h"

namespace starstream::separation {

struct KernelRules {
    SepRules rules{};
    std::vector<SepPoint> points;  ///< the table that `rules` indexes
};

[[nodiscard]] KernelRules kernel_rules(const MagnitudeKernel& kernel);

}  // namespace starstream::separation
