#include "separation/model/model.hpp"

#include <fmt/core.h>

#include <cmath>
#include <initializer_list>
#include <limits>
#include <string_view>
#include <utility>

#include "common/error.hpp"
#include "common/error_context.hpp"

namespace starstream::separation {
namespace {

void require_finite(std::initializer_list<std::pair<const char*, double>> fields) {
    for (const auto& [name, value] : fields) {
        if (!std::isfinite(value)) throw InputError(fmt::format("{} is not a finite number", name));
    }
}

}  // namespace

void validate(const Background& background) {
    require_finite({{"the background's epsilon", background.f},
                    {"q", background.q},
                    {"r0", background.r0},
                    {"innerPower", background.inner_power},
                    {"outerPower", background.outer_power},
                    {"a", background.a},
                    {"b", background.b},
                    {"c", background.c},
                    {"background_weight", background.log_weight}});
    if (background.f < 0 || background.f > 1) {
        throw InputError(fmt::format("the background's epsilon (f) is {}, outside 0 to 1", background.f));
    }
    if (background.q == 0) throw InputError("q must not be 0");
    if (background.r0 < 0) throw InputError(fmt::format("r0 is {}, below 0", background.r0));
}

void validate(const Stream& stream) {
    for (const auto& [name, member] : stream_fields) require_finite({{name, stream.*member}});
    if (stream.sigma == 0) throw InputError("sigma must not be 0");
}

void validate(const Model& model) {
    validate(model.background);
    if (model.streams.size() > limits::streams) {
        throw InputError(
            fmt::format("{} streams are over the limit of {}", model.streams.size(), limits::streams));
    }
    for (std::size_t k = 0; k < model.streams.size(); ++k) {
        with_context(fmt::format("stream {}", k + 1), [&] { validate(model.streams[k]); });
    }
}

void validate(const Range& range, const char* axis) {
    if (!std::isfinite(range.max - range.min)) {
        throw InputError(fmt::format("{0}_min and {0}_max must be finite numbers", axis));
    }
    if (range.max <= range.min) {
        throw InputError(fmt::format("{0}_max ({1}) is not above {0}_min ({2})", axis, range.max, range.min));
    }
    if (range.steps < 1 || range.steps > limits::steps) {
        throw InputError(
            fmt::format("{}_steps is {}, outside the limits of 1 to {}", axis, range.steps, limits::steps));
    }
    if (std::string_view(axis) == "r" &&
        (range.min < limits::least_magnitude || range.max > limits::greatest_magnitude)) {
        throw InputError(fmt::format("r_min and r_max are g magnitudes, within the limits of {} to {}",
                                     limits::least_magnitude, limits::greatest_magnitude));
    }
}

void validate_convolve(int convolve) {
    if (convolve < 2 || convolve > limits::convolve || convolve % 2 != 0) {
        throw InputError(
            fmt::format("convolve is {}, and must be even and from 2 to {}", convolve, limits::convolve));
    }
}

void validate(const Survey& survey) {
    validate_convolve(survey.convolve);
    if (survey.areas.empty()) throw InputError("area is empty: its first entry is the stripe");
    if (survey.areas.size() > limits::areas) {
        throw InputError(
            fmt::format("{} areas are over the limit of {}", survey.areas.size(), limits::areas));
    }
    int radial_steps = 0;
    for (std::size_t index = 0; index < survey.areas.size(); ++index) {
        const Area& area = survey.areas[index];
        with_context(fmt::format("area {}", index + 1), [&] {
            validate(area.r, "r");
            validate(area.mu, "mu");
            validate(area.nu, "nu");
        });
        radial_steps += area.r.steps;
    }
    if (radial_steps > limits::radial_steps) {
        throw InputError(fmt::format("the areas' r_steps add up to {}, over the limit of {}", radial_steps,
                                     limits::radial_steps));
    }
}

int truncated(double value, const char* field) {
    if (std::isnan(value) || std::abs(value) > std::numeric_limits<int>::max()) {
        throw InputError(fmt::format("{} is not a finite number within its limits", field));
    }
    return static_cast<int>(value);
}

}  // namespace starstream::separation
