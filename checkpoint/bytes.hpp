// The encoding of a checkpoint: little-endian numbers with no padding, and counted sequences.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "common/error.hpp"

namespace starstream::checkpoint {

/// A checkpoint cannot be used. The message says why, as in "it is cut short".
struct CheckpointError : Error {
    using Error::Error;
};

class Writer {
public:
    void boolean(bool value);
    void u32(std::uint32_t value);
    void u64(std::uint64_t value);
    void i64(std::int64_t value);
    void f64(double value);  ///< the exact bits

    /// Each writes a u64 count and then the items.
    void text(std::string_view value);
    void f64s(std::span<const double> values);

    /// Makes room for `size` more bytes, which spares a large state from being copied as it grows.
    void reserve(std::size_t size) { bytes_.reserve(bytes_.size() + size); }

    [[nodiscard]] const std::string& bytes() const { return bytes_; }
    [[nodiscard]] std::string release() && { return std::move(bytes_); }

private:
    std::string bytes_;
};

/// Reads what a Writer wrote. Every call throws CheckpointError if the bytes run out.
class Reader {
public:
    /// `bytes` must outlive the reader.
    explicit Reader(std::string_view bytes) : rest_(bytes) {}

    [[nodiscard]] bool boolean();
    [[nodiscard]] std::uint32_t u32();
    [[nodiscard]] std::uint64_t u64();
    [[nodiscard]] std::int64_t i64();
    [[nodiscard]] double f64();
    [[nodiscard]] std::string text();
    [[nodiscard]] std::vector<double> f64s();

    /// A u64 count of items of at least `item_bytes` each, refused if so many cannot follow.
    [[nodiscard]] std::size_t count(std::size_t item_bytes);

    /// A u32 layout version, refused unless it is between 1 and `newest`.
    std::uint32_t version(std::uint32_t newest);

private:
    std::string_view take(std::size_t size);

    std::string_view rest_;
};

/// XXH3, 64 bits: a file's checksum, and a run's identity (the hash of a Writer's bytes).
[[nodiscard]] std::uint64_t hash(std::string_view bytes);

}  // namespace starstream::checkpoint
