#include "checkpoint/bytes.hpp"

#include <fmt/core.h>
#include <xxhash.h>

#include <bit>
#include <cstring>

namespace starstream::checkpoint {
namespace {

static_assert(std::endian::native == std::endian::little, "numbers are copied as they lie in memory");

template <typename T>
void append(std::string& bytes, std::span<const T> values) {
    bytes.append(reinterpret_cast<const char*>(values.data()), values.size_bytes());
}

template <typename T>
T decode(std::string_view bytes) {
    T value{};
    std::memcpy(&value, bytes.data(), sizeof value);
    return value;
}

}  // namespace

void Writer::boolean(bool value) { bytes_.push_back(value ? 1 : 0); }
void Writer::u32(std::uint32_t value) { append<std::uint32_t>(bytes_, {&value, 1}); }
void Writer::u64(std::uint64_t value) { append<std::uint64_t>(bytes_, {&value, 1}); }
void Writer::i64(std::int64_t value) { u64(std::bit_cast<std::uint64_t>(value)); }
void Writer::f64(double value) { u64(std::bit_cast<std::uint64_t>(value)); }

void Writer::text(std::string_view value) {
    u64(value.size());
    bytes_.append(value);
}

void Writer::f64s(std::span<const double> values) {
    u64(values.size());
    append(bytes_, values);
}

bool Reader::boolean() { return take(1).front() != 0; }
std::uint32_t Reader::u32() { return decode<std::uint32_t>(take(sizeof(std::uint32_t))); }
std::uint64_t Reader::u64() { return decode<std::uint64_t>(take(sizeof(std::uint64_t))); }
std::int64_t Reader::i64() { return std::bit_cast<std::int64_t>(u64()); }
double Reader::f64() { return std::bit_cast<double>(u64()); }
std::string Reader::text() { return std::string(take(count(1))); }

std::vector<double> Reader::f64s() {
    std::vector<double> values(count(sizeof(double)));
    for (double& value : values) value = f64();
    return values;
}

std::size_t Reader::count(std::size_t item_bytes) {
    const std::uint64_t items = u64();
    if (items > rest_.size() / item_bytes) throw CheckpointError("it is cut short");
    return items;
}

std::uint32_t Reader::version(std::uint32_t newest) {
    const std::uint32_t found = u32();
    if (found < 1 || found > newest) {
        throw CheckpointError(
            fmt::format("it has layout {}, and this release reads up to {}", found, newest));
    }
    return found;
}

std::string_view Reader::take(std::size_t size) {
    if (size > rest_.size()) throw CheckpointError("it is cut short");
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return taken;
}

std::uint64_t hash(std::string_view bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

}  // namespace starstream::checkpoint
