#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "nbody/potentials/potential.hpp"

namespace starstream::nbody {

/// The fields of a potential's thick exponential disks, one after the other, in the layout of
/// tabulated_disk.h.
struct DiskTable {
    struct Grid {
        std::int64_t start = 0;
        std::int64_t cells = 0;
        double per_unit = 0;
    };
    std::array<Grid, 2> grids;  ///< of `disk` and `disk2`
    std::vector<double> values;
};

/// Empty if there is no such disk. Throws InputError if one has a length that is not positive. The latest
/// few tables are kept, since a set-up asks for one many times.
[[nodiscard]] std::shared_ptr<const DiskTable> disk_table(const Potential& potential);

/// Whether the next use of this potential builds a table, which takes tens of milliseconds.
[[nodiscard]] bool needs_new_table(const Potential& potential);

}  // namespace starstream::nbody
