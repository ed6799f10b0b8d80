// The writing of JSON. The Python package is built without the programs' JSON library.
#pragma once

#include <concepts>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "common/vec3.hpp"

namespace starstream::view {

class Json {
public:
    /// Null, as is a number that is not finite.
    Json() = default;
    Json(bool value) : text_(value ? "true" : "false") {}
    Json(std::integral auto value) : text_(std::to_string(value)) {}
    Json(double value);
    Json(Vec3 v) : Json(std::vector{v.x, v.y, v.z}) {}
    Json(const std::string& text);
    Json(const char*) = delete;  // it would be taken for true

    template <typename T>
    Json(const std::optional<T>& value) : Json(value ? Json(*value) : Json()) {}

    template <typename T>
    Json(const std::vector<T>& values) : text_("[") {
        for (const T& value : values) append(Json(value).text_);
        text_ += ']';
    }

    [[nodiscard]] static Json object(std::initializer_list<std::pair<std::string, Json>> members);

    [[nodiscard]] const std::string& text() const { return text_; }

private:
    void append(std::string_view item);

    std::string text_ = "null";
};

}  // namespace starstream::view
