#pragma once

#include <string_view>

namespace starstream::view {

/// All of view/page, as one HTML document.
[[nodiscard]] std::string_view page();

}  // namespace starstream::view
