// Stores a struct through a function `members(io, value)` beside it, which calls `io(...)` on its
// members in order and so serves for writing and reading alike. An enumeration needs a `name_of` beside
// it, which is null for a number that is no enumerator.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "checkpoint/bytes.hpp"
#include "common/vec3.hpp"

namespace starstream::checkpoint {

class OutputArchive {
public:
    explicit OutputArchive(Writer& writer) : writer_(writer) {}
    void operator()(const auto&... values) { (put(values), ...); }

private:
    void put(bool value) { writer_.boolean(value); }
    void put(double value) { writer_.f64(value); }
    void put(std::int32_t value) { writer_.u32(static_cast<std::uint32_t>(value)); }
    void put(std::int64_t value) { writer_.i64(value); }
    void put(std::uint64_t value) { writer_.u64(value); }
    void put(const std::string& value) { writer_.text(value); }
    void put(Vec3 value) { (*this)(value.x, value.y, value.z); }

    template <typename T>
    void put(const std::vector<T>& values) {
        writer_.u64(values.size());
        for (const T& value : values) put(value);
    }

    template <typename T>
    void put(const std::optional<T>& value) {
        put(value.has_value());
        if (value) put(*value);
    }

    template <typename T>
    void put(const T& value) {
        if constexpr (std::is_enum_v<T>) {
            writer_.u32(static_cast<std::uint32_t>(value));
        } else {
            members(*this, value);
        }
    }

    Writer& writer_;
};

/// Throws CheckpointError.
class InputArchive {
public:
    explicit InputArchive(Reader& reader) : reader_(reader) {}
    void operator()(auto&... values) { (get(values), ...); }

private:
    void get(bool& value) { value = reader_.boolean(); }
    void get(double& value) { value = reader_.f64(); }
    void get(std::int32_t& value) { value = static_cast<std::int32_t>(reader_.u32()); }
    void get(std::int64_t& value) { value = reader_.i64(); }
    void get(std::uint64_t& value) { value = reader_.u64(); }
    void get(std::string& value) { value = reader_.text(); }
    void get(Vec3& value) { (*this)(value.x, value.y, value.z); }

    template <typename T>
    void get(std::vector<T>& values) {
        constexpr std::size_t smallest_item = std::min<std::size_t>(sizeof(T), 16);
        values.resize(reader_.count(smallest_item));
        for (T& value : values) get(value);
    }

    template <typename T>
    void get(std::optional<T>& value) {
        if (reader_.boolean()) get(value.emplace());
    }

    template <typename T>
    void get(T& value) {
        if constexpr (std::is_enum_v<T>) {
            value = static_cast<T>(reader_.u32());
            if (name_of(value) == nullptr) throw CheckpointError("it names an unknown model");
        } else {
            members(*this, value);
        }
    }

    Reader& reader_;
};

}  // namespace starstream::checkpoint
