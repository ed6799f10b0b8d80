#pragma once

namespace starstream {

/// The version of the arithmetic, stored in results and checkpoints. Two programs with the same
/// number give the same bits; a change that moves any bit of any result raises it.
inline constexpr int arithmetic_version = 2;

}  // namespace starstream
