#pragma once

#include <cstdint>

#include "checkpoint/bytes.hpp"

namespace starstream::checkpoint {

/// A computation whose state can be stored, and taken up again anywhere.
class Resumable {
public:
    virtual ~Resumable() = default;

    /// A hash() of all the *inputs* that decide the result: workunit, arguments, seed and data. It
    /// leaves out devices, threads, paths, output flags and anything computed, so that it is the
    /// same in every release.
    [[nodiscard]] virtual std::uint64_t identity() const = 0;

    /// Brings the state to the host and writes all of it, after a u32 version of its layout.
    virtual void save(Writer& writer) = 0;

    /// Throws CheckpointError for a state of the same identity that is yet another run's: a later
    /// release wrote it, or from files that the identity does not cover and that have changed.
    virtual void check_state(Reader& /*reader*/) const {}

    /// Takes the state that save() of this or any earlier release wrote for the same identity.
    /// Throws CheckpointError, and changes nothing, if the state does not fit.
    virtual void restore(Reader& reader) = 0;

    /// The share of the work that the state has behind it, from 0 to 1.
    [[nodiscard]] virtual double progress() const = 0;
};

}  // namespace starstream::checkpoint
