#include "nbody/softening.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "common/error.hpp"

namespace starstream::nbody {
namespace {

void validate_table(const Softening& softening) {
    const std::vector<std::int32_t>& types = softening.types;
    const std::size_t size = types.size();
    if (size > max_softening_types)
        throw InputError(fmt::format("'eps2_index' may list at most {} types", max_softening_types));
    for (const std::int32_t type : types) {
        if (type == 0) throw InputError("'eps2_index' lists 0, which is no type");
        if (std::ranges::count(types, type) > 1)
            throw InputError(fmt::format("'eps2_index' lists the type {} twice", type));
    }
    if (softening.eps2.size() != size * size) {
        throw InputError(fmt::format("'eps2' must hold {} numbers for an 'eps2_size' of {}, not {}",
                                     size * size, size, softening.eps2.size()));
    }
    for (const std::int32_t a : types) {
        for (const std::int32_t b : types) {
            if (softening.between(a, b) == softening.between(b, a)) continue;
            throw InputError(
                fmt::format("'eps2' must be symmetric, but the types {} and {} have both {} and {}", a, b,
                            softening.between(a, b), softening.between(b, a)));
        }
    }
}

}  // namespace

double Softening::between(std::int32_t type, std::int32_t other) const {
    if (!types.empty()) {
        const auto row = [&](std::int32_t listed) {
            return static_cast<std::size_t>(std::ranges::find(types, listed) - types.begin());
        };
        return eps2.at(row(type) * types.size() + row(other));
    }
    const std::size_t dark_bodies = (type < 0 ? 1 : 0) + (other < 0 ? 1 : 0);
    return eps2.size() == 1 ? eps2.front() : eps2.at(dark_bodies);
}

bool Softening::covers(std::int32_t type) const {
    return types.empty() || std::ranges::find(types, type) != types.end();
}

double Softening::least() const { return std::ranges::min(eps2); }

void validate(const Softening& softening, const SofteningName& name) {
    for (const double entry : softening.eps2) {
        if (!std::isfinite(entry)) throw InputError(fmt::format("'{}' must be finite", name.key));
        if (entry <= std::numeric_limits<double>::epsilon())
            throw InputError(fmt::format("'{}' must be above {}", name.key, name.least));
    }
    if (!softening.types.empty()) {
        validate_table(softening);
    } else if (softening.eps2.size() != 1 && softening.eps2.size() != 3) {
        throw InputError(fmt::format(
            "'eps2' holds {} numbers: give one, or {{stars, cross, dark}}, or 'eps2_size' and 'eps2_index'",
            softening.eps2.size()));
    }
}

}  // namespace starstream::nbody
