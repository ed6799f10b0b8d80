// The checkpoint file's format. docs/checkpoints.md gives it byte by byte.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "checkpoint/bytes.hpp"
#include "common/arithmetic.hpp"

namespace starstream::checkpoint {

struct Contents {
    std::string application{};   ///< "nbody" or "separation"
    std::uint64_t identity = 0;  ///< see Job::identity()
    std::uint32_t arithmetic = arithmetic_version;
    std::string invocation{};  ///< what a command needs before it can make the job
    std::string state{};       ///< what Job::save() wrote

    bool operator==(const Contents&) const = default;
};

[[nodiscard]] std::string encode(Contents contents);

/// Throws CheckpointError for anything but the unchanged output of encode().
[[nodiscard]] Contents decode(std::string_view bytes);

/// Whether the header names a later version of the container, whose soundness this release cannot judge.
[[nodiscard]] bool has_later_container(std::string_view bytes);

/// Whether `bytes` begin as a checkpoint does, as far as they go.
[[nodiscard]] bool looks_like_checkpoint(std::string_view bytes);

}  // namespace starstream::checkpoint
