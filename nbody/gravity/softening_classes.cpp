#include "nbody/gravity/softening_classes.hpp"

#include <algorithm>
#include <bit>
#include <map>

#include "nbody/gravity/formulas/records.h"

namespace starstream::nbody {
namespace {

static_assert(max_softening_types <= SS_MAX_CLASSES);

/// Keeps s^3 from underflowing between coincident bodies.
constexpr double least_eps2 = 1e-150;

}  // namespace

SofteningClasses softening_classes(const Softening& softening, std::span<const Body> bodies) {
    // Without a list of types, only a type's sign counts.
    const auto type_of = [&](const Body& body) {
        return softening.types.empty() ? plain_type(body.dark()) : body.type;
    };
    std::vector<std::int32_t> present;
    for (const Body& body : bodies) {
        if (std::ranges::find(present, type_of(body)) == present.end()) present.push_back(type_of(body));
    }

    std::vector<std::int32_t> leaders;  // the first type of each class
    std::map<std::int32_t, std::uint8_t> class_of;
    for (const std::int32_t type : present) {
        const auto alike = std::ranges::find_if(leaders, [&](std::int32_t leader) {
            return std::ranges::all_of(present, [&](std::int32_t other) {
                return softening.between(type, other) == softening.between(leader, other);
            });
        });
        class_of[type] = static_cast<std::uint8_t>(alike - leaders.begin());
        if (alike == leaders.end()) leaders.push_back(type);
    }
    if (leaders.empty()) return {.eps2 = {std::max(softening.least(), least_eps2)}, .of_body = {}};

    SofteningClasses classes;
    classes.count = static_cast<int>(leaders.size());
    classes.bits = static_cast<int>(std::bit_width(leaders.size() - 1));
    for (const std::int32_t row : leaders) {
        for (const std::int32_t column : leaders)
            classes.eps2.push_back(std::max(softening.between(row, column), least_eps2));
    }
    classes.of_body.reserve(bodies.size());
    for (const Body& body : bodies) classes.of_body.push_back(class_of[type_of(body)]);
    return classes;
}

}  // namespace starstream::nbody
