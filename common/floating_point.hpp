#pragma once

namespace starstream {

/// Sets this thread to round to nearest and keep subnormals, whatever a driver or library left.
void reset_floating_point_mode();

}  // namespace starstream
