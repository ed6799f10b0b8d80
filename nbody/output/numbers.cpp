#include "nbody/output/numbers.hpp"

#include <array>
#include <charconv>

#include "common/nan.hpp"

namespace starstream::nbody {

void append_fixed(std::string& text, double value, int decimals, std::size_t width) {
    // Not cleared, which would cost more than filling it.
    std::array<char, 384> digits;  // the largest double has 309 before the point
    const char* const end = std::to_chars(digits.data(), digits.data() + digits.size(), with_plain_nan(value),
                                          std::chars_format::fixed, decimals)
                                .ptr;
    const auto size = static_cast<std::size_t>(end - digits.data());
    if (size < width) text.append(width - size, ' ');
    text.append(digits.data(), size);
}

std::string fixed(double value, int decimals) {
    std::string text;
    append_fixed(text, value, decimals);
    return text;
}

}  // namespace starstream::nbody
