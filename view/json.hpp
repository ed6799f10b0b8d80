#pragma once

#include <nlohmann/json.hpp>
#include <string>

#include "common/vec3.hpp"

template <>
struct nlohmann::adl_serializer<starstream::Vec3> {
    static void to_json(json& list, starstream::Vec3 v) { list = {v.x, v.y, v.z}; }
};

namespace starstream::view {

using Json = nlohmann::json;

/// A workunit's text need not be UTF-8.
[[nodiscard]] inline std::string text_of(const Json& json) {
    return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace starstream::view
