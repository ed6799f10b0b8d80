// The two formats behind parse_parameters().
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "separation/model/parameters.hpp"

namespace starstream::separation {

[[nodiscard]] bool is_text_format(std::string_view text);
[[nodiscard]] Parameters parse_text_parameters(std::string_view text, const std::string& name);
[[nodiscard]] Parameters parse_lua_parameters(std::string_view text, const std::string& name,
                                              const std::vector<std::string>& arguments);

}  // namespace starstream::separation
