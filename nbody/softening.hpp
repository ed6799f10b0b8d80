// Plummer softening, which may depend on the types of the two bodies.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

namespace starstream::nbody {

/// The most types that one table may tell apart.
inline constexpr std::size_t max_softening_types = 64;

/// The squared softening lengths, in kpc^2, as a workunit gives them. Without `types`, `eps2` is one
/// number for all pairs, or {stars, cross, dark}. With K `types`, it is a symmetric K x K table.
struct Softening {
    std::vector<double> eps2 = {0};
    std::vector<std::int32_t> types{};  ///< `eps2_index`

    /// The entry for two bodies. With `types`, both types must be listed.
    [[nodiscard]] double between(std::int32_t type, std::int32_t other) const;

    [[nodiscard]] bool covers(std::int32_t type) const;
    [[nodiscard]] double least() const;

    bool operator==(const Softening&) const = default;
};

/// What the user calls the softening, and the least value that it must exceed. The defaults are Lua's.
struct SofteningName {
    std::string_view key = "eps2";
    std::string_view least = "2^-52";
};

/// Throws an InputError that names the key at fault.
void validate(const Softening& softening, const SofteningName& name = {});

}  // namespace starstream::nbody
