#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "nbody/potentials/potential.hpp"

namespace starstream::nbody {

/// The field of a thick exponential disk, in the layout of tabulated_disk.h.
struct DiskTable {
    std::int64_t cells = 0;
    double per_unit = 0;
    std::vector<double> values;
};

/// The table of a double-exponential or sech^2 disk with positive lengths. The latest few are kept,
/// since a set-up asks for one several times.
[[nodiscard]] std::shared_ptr<const DiskTable> disk_table(const Disk& disk);

}  // namespace starstream::nbody
