#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "separation/model/parameters.hpp"

namespace starstream::separation {

/// Reads either format; the content decides. A Lua file gets `arguments` as `...`. Logs a warning for
/// each value that has no effect, and throws InputError, naming the file `name`, for any fault.
[[nodiscard]] Parameters parse_parameters(std::string_view text, const std::string& name,
                                          const std::vector<std::string>& arguments = {});

}  // namespace starstream::separation
