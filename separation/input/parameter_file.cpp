#include "separation/input/parameter_file.hpp"

#include "separation/input/formats.hpp"

namespace starstream::separation {

Parameters parse_parameters(std::string_view text, const std::string& name,
                            const std::vector<std::string>& arguments) {
    return is_text_format(text) ? parse_text_parameters(text, name)
                                : parse_lua_parameters(text, name, arguments);
}

}  // namespace starstream::separation
