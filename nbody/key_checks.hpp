// Range checks for the numbers of a workunit. Each throws an InputError that names the Lua function and key.
#pragma once

#include <fmt/core.h>

#include <cmath>
#include <string_view>

#include "common/error.hpp"
#include "common/nan.hpp"
#include "common/vec3.hpp"

namespace starstream::nbody {

struct KeyChecks {
    std::string_view owner;

    void require(bool good, std::string_view key, std::string_view rule, double value) const {
        if (good && std::isfinite(value)) return;
        throw InputError(fmt::format("{}: '{}' must be {}, not {}", owner, key, rule, with_plain_nan(value)));
    }
    void finite(std::string_view key, double value) const { require(true, key, "finite", value); }
    void finite(std::string_view key, Vec3 value) const {
        for (const double part : {value.x, value.y, value.z}) finite(key, part);
    }
    void positive(std::string_view key, double value) const {
        require(value > 0, key, "finite and positive", value);
    }
    void not_negative(std::string_view key, double value) const {
        require(value >= 0, key, "finite and not negative", value);
    }
};

}  // namespace starstream::nbody
