#include "view/json.hpp"

#include <fmt/core.h>

#include <cmath>

namespace starstream::view {

Json::Json(double value) {
    if (std::isfinite(value)) text_ = fmt::format("{}", value);
}

// Bytes that are not UTF-8 pass, and the reader shows its mark for them.
Json::Json(const std::string& text) : text_("\"") {
    for (const char c : text) {
        const auto code = static_cast<unsigned char>(c);
        text_ += code < ' ' || c == '"' || c == '\\' ? fmt::format("\\u{:04x}", code) : std::string(1, c);
    }
    text_ += '"';
}

Json Json::object(std::initializer_list<std::pair<std::string, Json>> members) {
    Json json;
    json.text_ = "{";
    for (const auto& [name, value] : members) json.append(Json(name).text_ + ':' + value.text_);
    json.text_ += '}';
    return json;
}

void Json::append(std::string_view item) {
    if (text_.size() > 1) text_ += ',';
    text_ += item;
}

}  // namespace starstream::view
