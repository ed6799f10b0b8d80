#pragma once

#include "cl_util/engine.hpp"

namespace starstream::separation {

/// Runs every kernel with every kind of density on a small stripe, on the engine's GPU and on its CPU.
/// Throws DeviceError unless all bits agree.
void self_test(const cl_util::Engine& engine);

/// Throws Error unless the CPU engine gives the known answer to the same test.
void check_cpu(const cl_util::Engine& engine);

}  // namespace starstream::separation
