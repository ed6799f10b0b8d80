#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <vector>

#include "common/simd.hpp"

namespace starstream {

/// A small problem whose every bit is known. A GPU's self-test trusts the CPU, and this tests the CPU, with
/// the C library and the compiler behind it.
class KnownAnswer {
public:
    /// The digest belongs to the arithmetic version: see docs/arithmetic.md.
    constexpr explicit KnownAnswer(std::uint64_t digest) : digest_(digest) {}

    /// Throws Error unless `solve` and the elementary functions give the digest. A level that has passed is
    /// not tested again.
    void check(Simd level, const std::function<std::vector<double>()>& solve);

private:
    std::uint64_t digest_;
    std::atomic<unsigned> passed_ = 0;  ///< a bit for each level
};

}  // namespace starstream
